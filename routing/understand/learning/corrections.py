"""Recording what a message really meant."""

from django.db import transaction
from django.utils import timezone

from routing import audit
from routing.conversations.buttons import Refused
from routing.models import Decision, Person
from routing.models.learning import Correction
from routing.router import Intent
from routing.workspaces.roles import Role, roles_of

LABELS = {
    Intent.QUESTION: "A question",
    Intent.CODE_TASK: "A code change",
    Intent.PM_ACTION: "Work on tickets",
    Intent.RUN_ACTION: "A saved action",
    Intent.CHIT_CHAT: "Small talk",
    Intent.IGNORE: "Not for Relay",
}


def may_review(person: Person) -> bool:
    return not roles_of(person).isdisjoint((Role.ADMIN, Role.APPROVER))


@transaction.atomic
def correct(decision: Decision, *, intent: Intent, actor: Person) -> Correction:
    """Anyone may propose a correction. An admin's or approver's own is accepted at once."""
    if actor.workspace_id != decision.workspace_id:
        raise Refused("That decision is not in your workspace.")
    reviews = may_review(actor)
    values = {
        "intent": intent,
        "made_by": actor,
        "made_at": timezone.now(),
        "state": Correction.State.ACCEPTED if reviews else Correction.State.PROPOSED,
        "reviewed_by": actor if reviews else None,
    }
    correction, created = Correction.objects.get_or_create(
        decision=decision, defaults={"workspace_id": decision.workspace_id, **values}
    )
    if not created:
        row = Correction.objects.filter(pk=correction.pk)
        if not (row if reviews else row.filter(state=Correction.State.PROPOSED)).update(**values):
            raise Refused("An approver has already said what that message meant.")
        correction.refresh_from_db()
    _log("correction.made", correction, actor)
    return correction


@transaction.atomic
def review(correction: Correction, *, intent: str, accept: bool, actor: Person) -> None:
    """`intent` is what the reviewer was shown, which the proposer may since have changed."""
    if actor.workspace_id != correction.workspace_id or not may_review(actor):
        raise Refused("Only an admin or an approver can review corrections.")
    state = Correction.State.ACCEPTED if accept else Correction.State.REJECTED
    as_shown = Correction.objects.filter(pk=correction.pk, intent=intent)
    if not as_shown.update(state=state, reviewed_by=actor):
        raise Refused("That correction has just been changed. Look at it again.")
    _log(f"correction.{state}", correction, actor)


def _log(name: str, correction: Correction, actor: Person) -> None:
    audit.record(
        name,
        workspace=correction.workspace,
        actor=actor,
        decision=correction.decision,
        before={"intent": correction.decision.intent},
        after={"intent": correction.intent},
    )
