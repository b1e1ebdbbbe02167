"""A small program that stands between Relay and a command, and ends the command's process group.

Standard input brings the job and then stays open. It closes when Relay wants the command stopped,
and also when Relay dies, so that no command runs on unseen. Standard output is the command's.
Standard error carries the keeper's reports, a JSON object a line.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

STEP = 0.02


def main() -> None:
    job = json.loads(sys.stdin.readline())
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    try:
        command = subprocess.Popen(
            job["argv"],
            cwd=job["cwd"],
            env=job["env"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        report(error=str(error))
        return
    stopped = False
    try:
        report(group=command.pid)
        while command.poll() is None and not stopped:
            stopped = bool(select.select([sys.stdin], [], [], STEP)[0]) and command.poll() is None
    finally:
        end_group(command, grace=job["grace"])
    report(exit_code=command.wait(), stopped=stopped)


def end_group(command: subprocess.Popen[bytes], *, grace: float) -> None:
    deadline = time.monotonic() + grace
    with suppress(ProcessLookupError, PermissionError):  # Nothing is left that we may signal.
        try:
            os.killpg(command.pid, signal.SIGTERM)
            while time.monotonic() < deadline:
                time.sleep(STEP)
                command.poll()
                os.killpg(command.pid, 0)
        finally:
            os.killpg(command.pid, signal.SIGKILL)


def report(**facts: object) -> None:
    print(json.dumps(facts), file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
