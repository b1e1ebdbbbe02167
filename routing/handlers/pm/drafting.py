"""The words of a new ticket or comment: the author's, the thread's, and who asked for it."""

import re
import textwrap

from integrations.chat import link, plain
from integrations.operations import CreateTicket
from routing.conversations.text import calls_relay
from routing.handlers.case import Case
from routing.handlers.pm.asking import ask
from routing.models import Channel, Source
from routing.understand.types import RELAY, Turn

LONGEST_TITLE = 250
TITLE_FROM_THREAD = 100
LONGEST_QUOTE = 2000

_ADDRESS = re.compile(r"(https?://[^\s<>`]*[\w/=])")


def title(case: Case, words: str) -> str:
    text = " ".join(case.answers.get(f"title:{words}", words).split())
    if not text or len(text) > LONGEST_TITLE:
        limit = f"A title can have {LONGEST_TITLE} characters at most. " if text else ""
        raise ask(f"{limit}What should the title be?", about=f"title:{words}")
    return text


def new_title(case: Case, operation: CreateTicket) -> str:
    opening = next((turn.text for turn in _topic(case) if not calls_relay(turn.text)), "")
    line = (operation.description or opening).strip().partition("\n")[0]
    if len(line) > TITLE_FROM_THREAD:
        line = line[:TITLE_FROM_THREAD].rsplit(" ", 1)[0] + "…"
    return title(case, operation.title.strip() or line)


def description(case: Case, operation: CreateTicket) -> str:
    """A private conversation is copied only when the ticket was asked to be made from it."""
    public = case.thread.channel.source == Source.SLACK and not case.message.private
    quoted = _topic(case) if public or not (operation.title or operation.description) else []
    quotes = (
        textwrap.indent(as_typed(f"{turn.author}: {turn.text[:LONGEST_QUOTE]}"), "> ")
        for turn in quoted
    )
    return signed(case, "\n\n".join(filter(None, [as_typed(operation.description), *quotes])))


def signed(case: Case, markdown: str) -> str:
    url = case.request.url
    source = f" {link('See the request', url)}" if url else ""
    return f"{markdown}\n\nAsked for by {plain(case.author.name)} through Relay.{source}".lstrip()


def as_typed(text: str) -> str:
    """The words in Markdown. Escaping would break an address, so each becomes a link."""
    parts = _ADDRESS.split(text)
    text = "".join(link(part, part) if n % 2 else plain(part) for n, part in enumerate(parts))
    return text.replace("![", r"\![")  # Or it would be an image.


def turns_before_request(case: Case) -> list[Turn]:
    """Without the request itself, and the questions and answers that followed it."""
    turns = list(case.turns)
    asked = [n for n, turn in enumerate(turns) if turn.text == case.request.text]
    return turns[: asked[-1]] if case.message.completes_id and asked else turns


def _topic(case: Case) -> list[Turn]:
    """What people said. A direct chat wanders, so there only the last message is the topic."""
    turns = turns_before_request(case)
    said = [turn for turn in turns if turn.author != RELAY and turn.text.strip()]
    channel = case.thread.channel
    return (
        said[-1:] if channel.source == Source.TRY or channel.kind == Channel.Kind.DIRECT else said
    )
