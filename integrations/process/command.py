"""Runs one argument list and follows it to its end."""

import json
import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from integrations.process.watch import INTERVAL, Ending, Result, Watch

KEEPER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
PATH = "/usr/local/bin:/usr/bin:/bin"
GRACE = 5.0  # Seconds between SIGTERM and SIGKILL.
PIPE_CAPACITY = 1 << 20


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    secrets: Iterable[str] = (),
    cancelled: Callable[[], bool] = lambda: False,
    on_output: Callable[[str], object] = lambda text: None,
    on_start: Callable[[int], object] = lambda pid: None,
) -> Result:
    """The command inherits nothing, and its process group does not outlive this call.

    `on_output` gets all the output so far, whenever it has grown. `on_start` gets the id of
    the process that the command and all its children descend from.
    """
    watch = Watch(timeout=timeout, secrets=secrets, cancelled=cancelled, on_output=on_output)
    if reason := watch.reason_to_stop():
        return watch.result(reason, "It was stopped before it began.")
    environment = {"PATH": PATH, "LANG": "C.UTF-8", **(env or {})}
    job = {"argv": list(argv), "cwd": str(cwd), "env": environment, "grace": GRACE}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        KEEPER, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as keeper:
        on_start(keeper.pid)
        reason, report = _follow(keeper, job, watch)
    return _result(watch, reason, report)


def _follow(
    keeper: subprocess.Popen[bytes], job: dict[str, Any], watch: Watch
) -> tuple[Ending | None, dict[str, Any]]:
    lifeline, output, reports = cast(list[IO[bytes]], [keeper.stdin, keeper.stdout, keeper.stderr])
    lifeline.write(json.dumps(job).encode() + b"\n")
    lifeline.flush()
    os.set_blocking(output.fileno(), False)
    reason, reported = None, b""
    with selectors.DefaultSelector() as pipes:
        pipes.register(output, selectors.EVENT_READ)
        pipes.register(reports, selectors.EVENT_READ)
        # The keeper's exit marks the end: a daemon could hold the output open for ever.
        while reports.fileno() in pipes.get_map():
            for ready, _ in pipes.select(INTERVAL):
                data = os.read(ready.fd, PIPE_CAPACITY)
                if not data:
                    pipes.unregister(ready.fd)
                elif ready.fileobj is output:
                    watch.output.write(data)
                else:
                    reported += data
            if not reason and (reason := watch.reason_to_stop()):
                lifeline.close()
    with suppress(BlockingIOError):
        watch.output.write(os.read(output.fileno(), PIPE_CAPACITY))
    facts = [json.loads(line) for line in reported.splitlines() if line.startswith(b"{")]
    return reason, {name: value for fact in facts for name, value in fact.items()}


def _result(watch: Watch, reason: Ending | None, report: dict[str, Any]) -> Result:
    if "error" in report:
        watch.output.write(report["error"].encode(errors="replace"))
        return watch.result(Ending.FAILED, "The command could not be started.")
    if "exit_code" not in report:
        with suppress(KeyError, ProcessLookupError, PermissionError):
            os.killpg(report["group"], signal.SIGKILL)
        return watch.result(Ending.UNKNOWN, "The process that watched the command was killed.")
    # A command that ended by itself just as it was told to stop keeps its own result.
    if report["stopped"] and reason is Ending.CANCELLED:
        return watch.result(reason, "The command and all that it started were stopped.")
    if report["stopped"]:
        summary = f"The command was stopped at its limit of {watch.timeout:g} s."
        return watch.result(Ending.TIMED_OUT, summary)
    code = report["exit_code"]
    how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
    ending = Ending.FAILED if code else Ending.SUCCEEDED
    return watch.result(ending, f"The command {how}.", exit_code=code)
