"""Runs git in one of Relay's own bare repositories, blind to the host's git settings."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from integrations.errors import Permanent, Retryable

MAX_OUTPUT_BYTES = 48 * 2**20
INHERITED = {
    *("PATH", "TMPDIR", "GIT_SSL_CAINFO", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
}
SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.protectHFS": "true",
    "core.protectNTFS": "true",
    "core.quotePath": "false",
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    # A redirect would carry the token, or Relay's place on the network, to another host.
    "http.followRedirects": "false",
}


class GitFailed(Permanent):
    """`detail` is git's own message. It can name paths on the host, so it is never shown."""

    def __init__(self, command: str, detail: str) -> None:
        super().__init__(f"git {command} failed.")
        self.detail = detail


class TooMuchOutput(Permanent):
    pass


@dataclass(frozen=True)
class Git:
    directory: Path

    def __call__(
        self,
        *arguments: str,
        stdin: bytes = b"",
        settings: Mapping[str, str] = {},
        environment: Mapping[str, str] = {},
        accept: tuple[int, ...] = (0,),
        timeout: float = 60,
    ) -> bytes:
        if any("\0" in argument for argument in arguments):
            raise Permanent("A name or search term cannot hold a NUL character.")
        with TemporaryFile() as given, TemporaryFile() as errors:
            given.write(stdin)
            given.seek(0)
            try:
                process = subprocess.Popen(
                    ["git", *arguments],
                    cwd=self.directory,
                    env={**self._environment(settings), **environment},
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise Permanent(f"git could not be started: {error.strerror}.") from error
            output = _collect(process, timeout)
            if len(output) > MAX_OUTPUT_BYTES:
                raise TooMuchOutput(
                    "That matches too much of the repo. Ask for something narrower."
                )
            if process.returncode < 0:
                raise Retryable(f"git {arguments[0]} did not finish in {timeout:g} seconds.")
            if process.returncode not in accept:
                errors.seek(0)
                raise GitFailed(arguments[0], errors.read(10_000).decode(errors="replace"))
        return output

    def _environment(self, settings: Mapping[str, str]) -> dict[str, str]:
        """Settings travel in the environment, which no process list shows and no file keeps."""
        environment = {name: value for name, value in os.environ.items() if name in INHERITED}
        settings = {**SETTINGS, **settings}
        for index, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return environment | {
            "GIT_CONFIG_COUNT": str(len(settings)),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file:http:https",
            "GIT_DIR": str(self.directory),
            "GIT_TERMINAL_PROMPT": "0",
            "LC_ALL": "C",
        }


def text(output: bytes) -> str:
    return output.decode(errors="replace").removesuffix("\n")


def _collect(process: subprocess.Popen[bytes], timeout: float) -> bytes:
    def stop() -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)  # Lets git remove its lock files.

    timer = threading.Timer(timeout, stop)
    timer.daemon = True
    timer.start()
    try:
        with process:
            assert process.stdout
            return process.stdout.read(MAX_OUTPUT_BYTES + 1)
    finally:
        timer.cancel()
