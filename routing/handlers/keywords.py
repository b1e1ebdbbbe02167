"""Words such as "help" that, alone in a message, need no model. They route as questions."""

from collections.abc import Callable

from routing.conversations.text import without_call
from routing.handlers.case import Case

MODEL = "keyword"

Handler = Callable[[Case], None]

HANDLERS: dict[str, Handler] = {}


def on(*phrases: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(phrases, handler))
        return handler

    return register


def find(text: str) -> Handler | None:
    return HANDLERS.get(without_call(text).casefold())
