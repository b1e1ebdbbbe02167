"""Versions of a workspace's built-in model: train one, look at it, use it, go back."""

from django.db import transaction
from django.db.models import Max

from routing import audit, jobs
from routing.conversations.buttons import Refused
from routing.models import Person, Workspace
from routing.models.learning import Head
from routing.models.rows import one_or_none
from routing.understand.learning import examples

TRAIN_JOB = "head.train"
STOCK = "The stock model"
_NEVER_USED = (Head.State.TRAINING, Head.State.FAILED, Head.State.PREVIEW)


def active(workspace: Workspace) -> Head | None:
    return one_or_none(Head.objects.filter(workspace=workspace.pk, state=Head.State.ACTIVE))


def draft(workspace: Workspace) -> Head | None:
    return workspace.heads.filter(state__in=_NEVER_USED).first()


@transaction.atomic
def retrain(workspace: Workspace, *, actor: Person) -> Head:
    """Start on a version taught with the accepted corrections. It is not used until `use`."""
    lessons = examples.lessons(workspace)
    if not lessons:
        raise Refused("There is no accepted correction that the model can learn from.")
    _take_turn(workspace)
    discard(workspace)
    last = workspace.heads.aggregate(last=Max("number", default=0))["last"]
    head = workspace.heads.create(number=last + 1, made_by=actor, lessons=lessons)
    jobs.enqueue(TRAIN_JOB, workspace_id=workspace.pk, subject=head.pk)
    return head


def discard(workspace: Workspace) -> None:
    workspace.heads.filter(state__in=_NEVER_USED).delete()


@transaction.atomic
def use(workspace: Workspace, head: Head | None, *, actor: Person) -> None:
    """Read messages with this version from now on; with None, with the stock model."""
    _take_turn(workspace)
    before = active(workspace)
    workspace.heads.filter(state=Head.State.ACTIVE).update(state=Head.State.RETIRED)
    if head:
        ready = workspace.heads.filter(
            pk=head.pk, state__in=(Head.State.PREVIEW, Head.State.RETIRED)
        )
        if not ready.update(state=Head.State.ACTIVE):
            raise Refused("That version is not ready to use.")
    discard(workspace)  # A preview compares with the version that was in use.
    audit.record(
        "model.changed",
        workspace=workspace,
        actor=actor,
        subject="The built-in model",
        before={"version": str(before or STOCK)},
        after={"version": str(head or STOCK)},
    )


def _take_turn(workspace: Workspace) -> None:
    """Make two admins' clicks wait for each other. SQLite has one writer anyway."""
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace.pk)
