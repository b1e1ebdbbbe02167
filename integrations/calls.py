"""Every call to an outside service passes through here, so that its caller can limit them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

Limiter = Callable[[str], AbstractContextManager[object]]

limiter: ContextVar[Limiter] = ContextVar("limiter", default=nullcontext)


def call_to(service: str) -> AbstractContextManager[object]:
    """Wrap one call. `service` is its name as people know it. May raise `Busy` before the call."""
    return limiter.get()(service)
