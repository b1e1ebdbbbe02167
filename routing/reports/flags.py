"""Support flags a decision to the admins, and an admin resolves the flag."""

from django.db import transaction
from django.utils import timezone

from routing import audit
from routing.conversations.notices import notify_admins
from routing.conversations.text import clean
from routing.models import Decision, Person
from routing.models.flags import Flag


@transaction.atomic
def raise_flag(decision: Decision, *, actor: Person, note: str) -> Flag:
    workspace, note = decision.workspace, clean(note)
    if twin := decision.flags.filter(raised_by=actor, note=note, resolved_at=None).first():
        return twin
    flag = decision.flags.create(workspace=workspace, raised_by=actor, note=note)
    audit.record("decision.flagged", workspace=workspace, actor=actor, decision=decision)
    # The note stays out of the notice: it may quote the message, and a notice is never erased.
    text = f"{actor} flagged decision {decision.pk} for you."
    notify_admins(workspace, text, key=_notice_key(flag), path=f"log/{decision.pk}/")
    return flag


@transaction.atomic
def resolve(decision: Decision, *, actor: Person) -> None:
    """Close every open flag on the decision."""
    workspace, flags = decision.workspace, decision.flags.filter(resolved_at=None)
    workspace.notices.filter(key__in=list(map(_notice_key, flags))).update(dismissed=True)
    if flags.update(resolved_by=actor, resolved_at=timezone.now()):
        audit.record("flag.resolved", workspace=workspace, actor=actor, decision=decision)


def _notice_key(flag: Flag) -> str:
    return f"flag:{flag.pk}"
