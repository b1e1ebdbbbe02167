"""Runs code that nobody has reviewed, inside bubblewrap.

It has no network and an empty environment. It sees the system's programs and libraries and the
configured dependencies, read-only, and a disposable copy of the code without `.git`.
"""

import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from integrations.errors import Permanent
from integrations.process import command
from integrations.process.scratch import scratch_folder
from integrations.process.watch import Ending, Result, last_lines

CODE = "/code"
MAX_SCRATCH_BYTES = 1 << 30
MAX_MEMORY_BYTES = 4 << 30
MAX_PROCESSES = 256
MAX_THREADS = 4096
SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    # The rest of /etc holds the host's own settings and keys.
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types"),
)
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--clearenv", "--hostname", "sandbox"),
    *("--proc", "/proc", "--dev", "/dev"),
)


def problem() -> str:
    """Why this host has no sandbox, or nothing if it has one."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed."
    with scratch_folder() as folder:
        (folder / "code").mkdir()
        trial = command.run([*_wrapper(folder, (), ()), "true"], cwd=folder, timeout=30)
    if trial.ok:
        return ""
    return f"bubblewrap does not work on this host: {last_lines(trial.output) or trial.summary}"


def run(
    argv: Sequence[str],
    *,
    source: Path,
    hidden: Sequence[Path],
    timeout: float,
    dependencies: Sequence[Path] = (),
    cancelled: Callable[[], bool] = lambda: False,
) -> Result:
    """Run `argv` in a copy of `source`. No mount may show anything of the `hidden` folders."""
    for dependency in dependencies:
        check_dependency(dependency, hidden=hidden)
    if reason := problem():
        raise Permanent(reason)
    with scratch_folder() as folder:
        copy = folder / "code"
        # Links are copied as links, so they lead only to what the sandbox can see.
        shutil.copytree(source, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        usage = ResourceUsage()
        result = command.run(
            [*_wrapper(folder, dependencies, hidden), *argv],
            cwd=copy,
            timeout=timeout,
            cancelled=lambda: cancelled() or usage.is_over_limit(),
            on_start=usage.follow,
        )
    if usage.exceeded:
        summary = f"The command was stopped at its limit of {usage.exceeded}."
        return replace(result, ending=Ending.FAILED, summary=summary)
    return result


class ResourceUsage:
    """What all of a sandbox's processes use together. The kernel limits only each one's memory."""

    def __init__(self) -> None:
        self.exceeded = ""
        self._pid = 0

    def follow(self, pid: int) -> None:
        self._pid = pid

    def is_over_limit(self) -> bool:
        processes: list[psutil.Process] = []
        memory = 0
        with suppress(psutil.Error):
            processes = psutil.Process(self._pid).children(recursive=True) if self._pid else []
        for process in processes:
            with suppress(psutil.Error):  # It has ended meanwhile.
                memory += process.memory_info().rss
        if len(processes) > MAX_PROCESSES:
            self.exceeded = f"{MAX_PROCESSES} processes"
        elif memory > MAX_MEMORY_BYTES:
            self.exceeded = f"{MAX_MEMORY_BYTES >> 20:,} MB of memory"
        return bool(self.exceeded)


def check_dependency(dependency: Path, *, hidden: Sequence[Path]) -> None:
    if not dependency.is_absolute() or not dependency.exists():
        raise Permanent(
            f"The dependency {dependency} is not the full path of anything on the host."
        )
    real = dependency.resolve()
    for folder in (folder.resolve() for folder in hidden):
        if real.is_relative_to(folder) or folder.is_relative_to(real):
            raise Permanent(f"The dependency {dependency} would show Relay's own data to checks.")


def _wrapper(folder: Path, dependencies: Sequence[Path], hidden: Sequence[Path]) -> list[str]:
    """`folder` is throw-away, and holds the copy as `code`."""
    bwrap = shutil.which("bwrap") or "bwrap"
    # Ubuntu 22.04 has bubblewrap 0.6, which lacks these two options.
    known = subprocess.run([bwrap, "--help"], capture_output=True, text=True, timeout=30).stdout
    wrapper = [bwrap, *ISOLATION, *(["--disable-userns"] if "--disable-userns" in known else [])]
    for inside in "/tmp", "/dev/shm":
        if "--size" in known:
            wrapper += ["--size", str(MAX_SCRATCH_BYTES), "--tmpfs", inside]
        else:  # A tmpfs with no size could fill the host's memory.
            (outside := folder / Path(inside).name).mkdir()
            wrapper += ["--bind", str(outside), inside]
    for path in map(Path, SYSTEM):
        wrapper += ["--ro-bind-try", str(path), str(path)]
        for private in (private.resolve() for private in hidden):
            if private.exists() and private.is_relative_to(path.resolve()):
                cover = str(path / private.relative_to(path.resolve()))
                wrapper += ["--tmpfs", cover, "--remount-ro", cover]
    for path in dependencies:
        wrapper += ["--ro-bind", str(path), str(path)]
    programs = [str(path / "bin") for path in dependencies if (path / "bin").is_dir()]
    environment = {"PATH": ":".join([*programs, command.PATH]), "HOME": "/tmp", "LANG": "C.UTF-8"}
    for name, value in environment.items():
        wrapper += ["--setenv", name, value]
    wrapper += ["--bind", str(folder / "code"), CODE, "--chdir", CODE]
    wrapper += ["--remount-ro", "/dev", "--remount-ro", "/", "--"]
    limits = [f"--data={MAX_MEMORY_BYTES}", f"--nproc={MAX_THREADS}", "--core=0"]
    return [*wrapper, "/usr/bin/prlimit", *limits, "--"]
