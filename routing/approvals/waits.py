"""Approved work that waits for a time or an event.

A wait is an effect named "wait". It is pending while it lasts, so that one UPDATE decides between
its moment coming and someone cancelling it.
"""

from datetime import datetime, timedelta
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from integrations.chat import Button, plain
from integrations.operations import Value
from routing import audit
from routing.conversations import buttons, replies
from routing.models import Approval, Decision, Effect, Job, Person, Workspace
from routing.workspaces.roles import Role, roles_of

EFFECT = Effect.WAIT
MAX_WAIT = timedelta(days=7)


class Wait(Value):
    kind: Literal["time", "run", "checks", "merge"]
    words: str  # As the card shows it: "once acme/api#12 is merged".
    at: datetime | None = None
    repo: str = ""  # On GitHub, as "owner/name".
    branch: str = ""
    pull: int = 0
    commit: str = ""  # The one whose checks are awaited.
    decision: int = 0  # The one whose run is awaited, if that was asked for in an earlier message.


def scheduled(workspace: Workspace) -> QuerySet[Effect]:
    """Oldest first. Each one's summary says what will happen and when."""
    waiting = workspace.effects.filter(name=EFFECT, state=Effect.State.PENDING)
    return waiting.select_related("decision__author", "decision__message").order_by("pk")


@transaction.atomic
def begin(approval: Approval) -> Effect:
    decision = approval.decision
    effect, created = decision.effects.get_or_create(
        name=EFFECT, defaults={"workspace": decision.workspace, "summary": plain(approval.title)}
    )
    if created:
        cancel = Button("Cancel", "wait.cancel", str(approval.pk))
        _reply(decision, f"Scheduled: {effect.summary}.", name=EFFECT, buttons=[cancel])
    return effect


@transaction.atomic
def finish(effect: Effect, *, commit: str) -> bool:
    """End the wait so that the work can start. False if it was cancelled just before."""
    if not _pending(effect.decision).update(state=Effect.State.DONE, result={"commit": commit}):
        return False
    _reply(effect.decision, f"The wait is over: {effect.summary}.", name=EFFECT)
    return True


@transaction.atomic
def end(decision: Decision, why: str, *, actor: Person | None = None, notify: bool = True) -> bool:
    """Give up a wait, and tell its author. False if nothing waits."""
    effect = _pending(decision).first()
    if not (effect and _pending(decision).update(state=Effect.State.FAILED, error=why)):
        return False
    audit.record("wait.ended", workspace=decision.workspace, actor=actor, decision=decision)
    _reply(decision, f"No longer scheduled: {effect.summary}.", name=EFFECT)
    if notify:  # In a post of its own, since an edit would notify nobody.
        _reply(decision, f"**Not done:** {effect.summary}. {plain(why)}", name="wait ended")
    sleeping = decision.message.jobs.filter(state=Job.State.WAITING)
    sleeping.filter(arguments__position=decision.position).update(run_at=timezone.now())
    return True


def may_cancel(decision: Decision, person: Person) -> bool:
    gave_a_yes = decision.approvals.filter(approved_by=person).exists()
    return person.pk == decision.author_id or gave_a_yes or Role.APPROVER in roles_of(person)


def cancel(decision: Decision, *, actor: Person) -> None:
    """Raises Refused."""
    if not may_cancel(decision, actor):
        raise buttons.Refused(f"Only {decision.author} or an approver can cancel this.")
    if not end(decision, f"{actor} cancelled it.", actor=actor):
        raise buttons.Refused("This no longer waits.")


def _pending(decision: Decision) -> QuerySet[Effect]:
    return decision.effects.filter(name=EFFECT, state=Effect.State.PENDING)


def _reply(
    decision: Decision, text: str, *, name: str, buttons: list[Button] | None = None
) -> None:
    replies.reply(
        decision.message, text, name=name, position=decision.position, buttons=buttons or ()
    )
