"""What was said and shown that a new ticket can be written from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from integrations.chat import Attachment
from routing.conversations.text import calls_relay, without_opening_call
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import markup
from routing.handlers.tickets.thread import turns_before_request
from routing.models import Channel
from routing.services import registry
from routing.understand.types import RELAY

MAX_QUOTE_LENGTH = 4000
MAX_BODY_LENGTH = 20_000
KEPT_FROM_THE_END = 3  # A long trace keeps the last third of its allowance, where the error is.
# In "It fails on Firefox too. @Relay roll back", the first sentence is said to the team.
_BEFORE_THE_CALL = re.compile(r"((?:(?!@relay)\S+\s+){2,}?\S+[.!\n])\s*@relay\b", re.IGNORECASE)


@dataclass(frozen=True)
class Evidence:
    author: str
    text: str  # Without the lines that say what each attachment is.
    in_full: str
    is_report: bool = False  # An alert, a form, a forward or a file, and not talk about one.
    to_relay: bool = False


def gather(context: HandlerContext, *, is_topic: bool) -> list[Evidence]:
    """Oldest first. `is_topic`: the ticket is to be written from it, and not only backed by it."""
    channel, turns = context.thread.channel, turns_before_request(context)
    said = []
    for index, turn in enumerate(turns):
        if turn.author != RELAY and turn.full_text.strip():
            answered = [one.author for one in turns[index + 1 : index + 2]] == [RELAY]
            is_report = turn.from_app or bool(_read(turn.attachments))
            text = "\n".join([without_opening_call(turn.text), *_read(turn.attachments)])
            to_relay = not is_report and "```" not in text and (answered or calls_relay(turn.text))
            if to_relay and (remark := _BEFORE_THE_CALL.match(turn.text)):
                said.append(Evidence(turn.author, remark[1], remark[1]))
            else:
                said.append(Evidence(turn.author, text, turn.full_text, is_report, to_relay))
    if channel.source != registry.chat().name:
        said = said if is_topic else []
    elif channel.kind == Channel.Kind.DIRECT:  # A direct chat wanders from subject to subject.
        said = said[-1:] if is_topic and not context.attachments else []
    if not is_topic or not all(one.to_relay for one in said):
        said = [one for one in said if not one.to_relay]
    return said + [
        Evidence(context.author.name, one.text, one.labelled, is_report=True)
        for one in context.attachments
        if one.text
    ]


def as_markdown(evidence: Sequence[Evidence]) -> str:
    quotes, length = [], 0
    for index, one in enumerate(evidence):
        quote = markup.quoted(one.author, shortened(one.in_full))
        if (length := length + len(quote)) > MAX_BODY_LENGTH:
            quotes.append(f"The thread has {len(evidence) - index} more messages.")
            break
        quotes.append(quote)
    return "\n\n".join(quotes)


def shortened(text: str) -> str:
    if len(text) <= MAX_QUOTE_LENGTH:
        return text
    end = MAX_QUOTE_LENGTH // KEPT_FROM_THE_END
    return f"{text[: MAX_QUOTE_LENGTH - end]}\n[…]\n{text[-end:]}"


def _read(attachments: Sequence[Attachment]) -> list[str]:
    return [one.text for one in attachments if one.text]
