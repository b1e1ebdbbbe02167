"""Runs code that nobody has reviewed, inside bubblewrap.

It has no network and an empty environment. It sees the system's programs and libraries and the
configured dependencies, read-only, and a disposable copy of the code without `.git`.
"""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from integrations.errors import Permanent
from integrations.process import command
from integrations.process.scratch import scratch_folder
from integrations.process.watch import Result, last_lines

CODE = "/code"
SCRATCH_BYTES = 1 << 30
SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    # The rest of /etc holds the host's own settings and keys.
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types"),
)
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--clearenv", "--hostname", "sandbox"),
    *("--proc", "/proc", "--dev", "/dev", "--size", str(SCRATCH_BYTES), "--tmpfs", "/tmp"),
)


def problem() -> str:
    """Why this host has no sandbox, or nothing if it has one."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed."
    with scratch_folder() as empty:
        trial = command.run([*_wrapper(empty, (), ()), "true"], cwd=empty, timeout=30)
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
        wrapped = [*_wrapper(copy, dependencies, hidden), *argv]
        return command.run(wrapped, cwd=copy, timeout=timeout, cancelled=cancelled)


def check_dependency(dependency: Path, *, hidden: Sequence[Path]) -> None:
    if not dependency.is_absolute() or not dependency.exists():
        raise Permanent(
            f"The dependency {dependency} is not the full path of anything on the host."
        )
    real = dependency.resolve()
    for folder in (folder.resolve() for folder in hidden):
        if real.is_relative_to(folder) or folder.is_relative_to(real):
            raise Permanent(f"The dependency {dependency} would show Relay's own data to checks.")


def _wrapper(copy: Path, dependencies: Sequence[Path], hidden: Sequence[Path]) -> list[str]:
    wrapper = [shutil.which("bwrap") or "bwrap", *ISOLATION]
    for path in map(Path, SYSTEM):
        wrapper += ["--ro-bind-try", str(path), str(path)]
        for folder in (folder.resolve() for folder in hidden):
            if folder.exists() and folder.is_relative_to(path.resolve()):
                wrapper += ["--tmpfs", str(path / folder.relative_to(path.resolve()))]
    for path in dependencies:
        wrapper += ["--ro-bind", str(path), str(path)]
    programs = [str(path / "bin") for path in dependencies if (path / "bin").is_dir()]
    environment = {"PATH": ":".join([*programs, command.PATH]), "HOME": "/tmp", "LANG": "C.UTF-8"}
    for name, value in environment.items():
        wrapper += ["--setenv", name, value]
    return [*wrapper, "--bind", str(copy), CODE, "--chdir", CODE, "--remount-ro", "/", "--"]
