"""The words of a new ticket or comment: the author's, the thread's, and who asked for it."""

import re
import textwrap

from integrations.chat import link, plain
from routing.conversations.text import calls_relay
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.asking import ask
from routing.models import Channel, Source
from routing.understand.old_operations import CreateTicket
from routing.understand.types import RELAY, Turn

MAX_TITLE_LENGTH = 250
TITLE_FROM_THREAD = 100
MAX_QUOTE_LENGTH = 2000

_ADDRESS = re.compile(r"(https?://[^\s<>`]*[\w/=])")


def title(context: HandlerContext, words: str) -> str:
    text = " ".join(context.answers.get(f"title:{words}", words).split())
    if not text or len(text) > MAX_TITLE_LENGTH:
        limit = f"A title can have {MAX_TITLE_LENGTH} characters at most. " if text else ""
        raise ask(f"{limit}What should the title be?", about=f"title:{words}")
    return text


def new_title(context: HandlerContext, operation: CreateTicket) -> str:
    opening = next((turn.text for turn in _topic(context) if not calls_relay(turn.text)), "")
    line = (operation.description or opening).strip().partition("\n")[0]
    if len(line) > TITLE_FROM_THREAD:
        line = line[:TITLE_FROM_THREAD].rsplit(" ", 1)[0] + "…"
    return title(context, operation.title.strip() or line)


def description(context: HandlerContext, operation: CreateTicket) -> str:
    """A private conversation is copied only when the ticket was asked to be made from it."""
    public = context.thread.channel.source == Source.SLACK and not context.message.private
    quoted = _topic(context) if public or not (operation.title or operation.description) else []
    quotes = (
        textwrap.indent(as_typed(f"{turn.author}: {turn.text[:MAX_QUOTE_LENGTH]}"), "> ")
        for turn in quoted
    )
    return signed(context, "\n\n".join(filter(None, [as_typed(operation.description), *quotes])))


def signed(context: HandlerContext, markdown: str) -> str:
    url = context.original.url
    source = f" {link('See the request', url)}" if url else ""
    return (
        f"{markdown}\n\nAsked for by {plain(context.author.name)} through Relay.{source}".lstrip()
    )


def as_typed(text: str) -> str:
    """The words in Markdown. Escaping would break an address, so each becomes a link."""
    parts = _ADDRESS.split(text)
    text = "".join(link(part, part) if n % 2 else plain(part) for n, part in enumerate(parts))
    return text.replace("![", r"\![")  # Or it would be an image.


def turns_before_request(context: HandlerContext) -> list[Turn]:
    """Without the request itself, and the questions and answers that followed it."""
    turns = list(context.turns)
    asked = [n for n, turn in enumerate(turns) if turn.text == context.original.text]
    return turns[: asked[-1]] if context.message.completes_id and asked else turns


def _topic(context: HandlerContext) -> list[Turn]:
    """What people said. A direct chat wanders, so there only the last message is the topic."""
    turns = turns_before_request(context)
    said = [turn for turn in turns if turn.author != RELAY and turn.text.strip()]
    channel = context.thread.channel
    return (
        said[-1:] if channel.source == Source.TRY or channel.kind == Channel.Kind.DIRECT else said
    )
