"""The words of a new ticket or comment: the author's, the thread's, and who asked for it."""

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
        textwrap.indent(plain(f"{turn.author}: {turn.text[:LONGEST_QUOTE]}"), "> ")
        for turn in quoted
    )
    return signed(case, "\n\n".join(filter(None, [plain(operation.description), *quotes])))


def signed(case: Case, markdown: str) -> str:
    url = case.request.url
    source = f" {link('See the request', url)}" if url else ""
    return f"{markdown}\n\nAsked for by {plain(case.author.name)} through Relay.{source}".lstrip()


def _topic(case: Case) -> list[Turn]:
    """What people said. A direct chat wanders, so there only the last message is the topic."""
    said = [turn for turn in case.turns if turn.author != RELAY and turn.text.strip()]
    if case.message.completes_id:  # Leave out the request, and the answers that followed it.
        texts = [turn.text for turn in said]
        if case.request.text in texts:
            said = said[: len(texts) - texts[::-1].index(case.request.text) - 1]
    channel = case.thread.channel
    return (
        said[-1:] if channel.source == Source.TRY or channel.kind == Channel.Kind.DIRECT else said
    )
