"""Whether a request that has waited, or that arrives late, still stands."""

import re
from contextlib import suppress
from datetime import datetime

from integrations.errors import Permanent
from routing import approvals
from routing.conversations.text import clean
from routing.models import Job, Message, Workspace, ids
from routing.services import registry

_WORD = re.compile(r"\w+")


def predates_restore(workspace: Workspace, sent_at: datetime, job: Job) -> bool:
    """Such a message may have been handled already, so only a job from the backup may run it."""
    at = workspace.restored_at
    return at is not None and sent_at < at and job.pk > ids.last_id_before(at)


def retract_if_changed(message: Message) -> None:
    """Read it again from its source, since a webhook for an edit can be late or missing."""
    service = registry.get(message.thread.channel.source)
    for one in {message, message.original}:
        with suppress(Permanent):  # Relay can no longer read there, which shows no change.
            text = None if one.retracted or one.erased else service.current_text(one)
            if text is not None and _WORD.findall(clean(text)) != _WORD.findall(one.text):
                approvals.retract(one, text=clean(text))
                one.refresh_from_db()
