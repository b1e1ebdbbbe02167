"""The answer to "what is scheduled?"."""

from django.db.models import Q

from integrations.chat import link, plain
from routing.approvals import waits
from routing.models import Message

MAX_LISTED = 20


def describe_scheduled(message: Message) -> str:
    """What was asked for in private is listed only in the place where it was asked for."""
    here = Q(decision__channel=message.thread.channel_id, decision__message__on_behalf_of=None)
    if not message.thread.channel.shared and not message.outsider:
        here |= Q(decision__message__private=False)
    found = waits.scheduled(message.workspace).filter(here)
    lines = [
        f"- {effect.summary}, {link('asked for', effect.decision.message.url)}"
        f" by {plain(effect.decision.author.name)}"
        for effect in found[:MAX_LISTED]
    ]
    if not lines:
        return "Nothing is scheduled here or in a public channel."
    more = found.count() - len(lines)
    return "\n".join(["This is scheduled:", "", *lines, *([f"- and {more} more"] if more else [])])
