"""What every kind of run shares: a deadline, a way to cancel, live output and a result."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum

from integrations.process.output import Output

INTERVAL = 0.25


class Ending(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Result:
    ending: Ending
    summary: str
    output: str = ""
    exit_code: int | None = None
    may_continue: bool = False  # Relay stopped waiting, but could not stop the work.

    @property
    def ok(self) -> bool:
        return self.ending is Ending.SUCCEEDED


class Watch:
    """Calls `cancelled` and `on_output` a few times a second at most, in the caller's thread."""

    def __init__(
        self,
        *,
        timeout: float,
        secrets: Iterable[str] = (),
        cancelled: Callable[[], bool] = lambda: False,
        on_output: Callable[[str], object] = lambda text: None,
    ) -> None:
        self.output = Output(secrets)
        self.timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._cancelled, self._on_output = cancelled, on_output
        self._next_look = 0.0
        self._shown = ""

    def reason_to_stop(self) -> Ending | None:
        now = time.monotonic()
        if now >= self._next_look:
            self._next_look = now + INTERVAL
            if (text := self.output.text) != self._shown:
                self._shown = text
                self._on_output(text)
            if self._cancelled():
                return Ending.CANCELLED
        return Ending.TIMED_OUT if now >= self._deadline else None

    def result(
        self,
        ending: Ending,
        summary: str,
        *,
        exit_code: int | None = None,
        may_continue: bool = False,
    ) -> Result:
        self.output.write(b"", final=True)
        return Result(ending, summary, self.output.text, exit_code, may_continue)


def last_lines(text: str, *, lines: int = 15, characters: int = 1500) -> str:
    return "\n".join(text.rstrip()[-characters:].splitlines()[-lines:])
