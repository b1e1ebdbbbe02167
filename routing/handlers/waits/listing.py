"""The answer to "what is scheduled?"."""

from integrations.chat import at_most, link, plain
from routing.approvals import waits
from routing.conversations.scope import may_be_told
from routing.models import Message

MAX_LISTED = 20


def describe_scheduled(message: Message) -> str:
    found = waits.scheduled(message.workspace).filter(may_be_told(message))
    lines = [
        f"- {effect.summary}, {link('asked for', effect.decision.message.url)}"
        f" by {plain(effect.decision.author.name)}"
        for effect in found
    ]
    if not lines:
        return "Nothing is scheduled here or in a public channel."
    return "\n".join(["This is scheduled:", "", *at_most(MAX_LISTED, lines)])
