"""What a request's thread says about which tickets are meant."""

import re
from collections.abc import Callable

from routing.handlers.context import HandlerContext
from routing.services import registry
from routing.understand.references import references
from routing.understand.types import RELAY, Turn

MAX_KEYS_IN_A_TURN = 10

_LINK_ADDRESS = re.compile(r"\]\([^)\s]*\)")


def turns_before_request(context: HandlerContext) -> list[Turn]:
    """Without the request itself, and the questions and answers that followed it."""
    turns = list(context.turns)
    asked = [n for n, turn in enumerate(turns) if turn.text == context.original.text]
    return turns[: asked[-1]] if context.message.completes_id and asked else turns


def home_ticket_id(context: HandlerContext) -> str:
    """The ticket in whose comments the request was made, if it was."""
    thread = context.thread
    return thread.external_id if registry.get(thread.channel.source).is_tracker else ""


def last_link(context: HandlerContext, key: str) -> str:
    """Both trackers may have a ticket with this key. Relay's link to it says which is meant."""
    said = "\n".join(turn.text for turn in context.turns if turn.author == RELAY)
    links = re.findall(rf"\[{re.escape(key)}\]\(([^)\s]+)\)", said, re.IGNORECASE)
    return links[-1] if links else ""


def keys_said(context: HandlerContext) -> list[str]:
    """The keys in the request and then in its thread, newest first."""
    texts = [context.original.text, *(turn.text for turn in reversed(context.turns))]
    return [key.upper() for text in texts for key in references(text) if "/" not in key]


def last_spoken_of(context: HandlerContext, is_ticket: Callable[[str], bool]) -> list[str]:
    """The tickets in the thread's latest turn that has any."""
    subject, turns = context.thread.ticket, turns_before_request(context)
    for index in reversed(range(len(turns))):
        text = _LINK_ADDRESS.sub(" ", turns[index].text)
        if turns[index].author != RELAY:
            if named := list(filter(is_ticket, references(text)[:MAX_KEYS_IN_A_TURN])):
                return named
            continue
        # A reply about one ticket opens with it, whatever others it goes on to name.
        opening = re.findall(r"[\w-]+", text.partition("\n")[0])
        if subject in opening and len(references(" ".join(opening))) <= 1:
            return [subject]
        if named := references(text):
            asked = next((turn.text for turn in turns[index::-1] if turn.author != RELAY), "")
            if in_request := references(asked):
                return in_request
            # One that Relay only gave as an example is not the thread's ticket.
            known = not context.thread.pk or named == [subject]
            return named if known or len(named) > 1 else []
    return [subject] if subject else []
