"""Words such as "help" that, alone in a message, need no model. They route as questions."""

from collections.abc import Callable

from routing.conversations.text import without_call
from routing.handlers.context import HandlerContext

MODEL = "keyword"

Handler = Callable[[HandlerContext], None]

HANDLERS: dict[str, Handler] = {}
_FOR_ANYONE: set[Handler] = set()


def on(*phrases: str, anyone: bool = False) -> Callable[[Handler], Handler]:
    """With `anyone`, outsiders can say it too, so the handler must show nothing of the team's."""

    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(phrases, handler))
        if anyone:
            _FOR_ANYONE.add(handler)
        return handler

    return register


def find(text: str) -> Handler | None:
    return HANDLERS.get(without_call(text).casefold())


def is_for_anyone(context: HandlerContext) -> bool:
    return context.request.model == MODEL and find(context.original.text) in _FOR_ANYONE
