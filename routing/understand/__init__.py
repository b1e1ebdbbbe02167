"""Understand reads a request and describes it. What is then allowed is the router's to decide."""

from functools import cache
from typing import TYPE_CHECKING

import platformdirs

from routing.understand.types import Reader, Request, Understanding

if TYPE_CHECKING:
    from routing.models import Message, Workspace


def read(
    workspace: "Workspace", request: Request, *, message: "Message | None" = None
) -> Understanding:
    return _built_in().read(request)


def warm_up() -> None:
    _built_in().read(Request(text="what changed today?"))


@cache
def _built_in() -> Reader:
    from routing.understand.builtin import load
    from routing.understand.local import BuiltInReader

    return BuiltInReader(load(platformdirs.user_cache_path("relay")))
