"""Whether a request that has waited, or that arrives late, still stands."""

import re
from contextlib import suppress
from datetime import datetime

from integrations.errors import Permanent
from routing import approvals
from routing.conversations.text import clean
from routing.models import Job, Message, Workspace, ids
from routing.services import registry
from routing.understand.types import Understanding

AMENDS_NOTHING = "The request that it changes has been edited or deleted, so I did nothing."
_WORD = re.compile(r"\w+")


def predates_restore(workspace: Workspace, sent_at: datetime, job: Job) -> bool:
    """Such a message may have been handled already, so only a job from the backup may run it."""
    at = workspace.restored_at
    return at is not None and sent_at < at and job.pk > ids.last_id_before(at)


def retract_if_changed(message: Message) -> None:
    """Read it again from its source, since a webhook for an edit can be late or missing."""
    service = registry.get(message.thread.channel.source)
    for one in _with_what_it_amends(message):
        with suppress(Permanent):  # Relay can no longer read there, which shows no change.
            text = None if one.retracted or one.erased else service.current_text(one)
            if text is not None and _WORD.findall(clean(text)) != _WORD.findall(one.text):
                approvals.retract(one, text=clean(text))
                one.refresh_from_db()


def _with_what_it_amends(message: Message) -> set[Message]:
    """It may repeat the words of any of them."""
    amended = (message.understanding or {}).get("amended")
    earlier = Message.objects.filter(pk=amended).first() if amended else None
    return {message, message.original, *(_with_what_it_amends(earlier) if earlier else ())}


def amends_what_is_gone(found: Understanding) -> bool:
    """Whether that request was edited or deleted while its amendment was being read."""
    return bool(found.amended and Message.objects.filter(pk=found.amended, retracted=True).exists())
