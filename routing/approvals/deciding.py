"""Every way that an approval ends. Of simultaneous clicks, the database lets one win."""

from collections.abc import Collection
from typing import Any, NoReturn

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from integrations.chat import link, plain
from routing import audit, jobs
from routing.approvals import cards, rights, waits
from routing.conversations import questions, replies
from routing.conversations.buttons import Refused
from routing.conversations.scope import may_be_told
from routing.conversations.text import clean
from routing.models import Approval, Decision, Message, Person
from routing.router import Route

State = Approval.State

CORRECTED = "A newer request took its place."

# Sent with `decision`, in the transaction in which its card is rejected or expires.
not_granted = Signal()


def approve(approval: Approval, *, actor: Person) -> None:
    """Record an approval or consent, and queue the work if it was the last. May raise Refused."""
    with transaction.atomic():
        list(alike(approval).select_for_update())  # In one order, as its repeats may end with it.
        approval.refresh_from_db(from_queryset=Approval.objects.select_for_update())
        given: dict[str, Any] = {}
        if rights.gives_consent(approval, actor):
            given["consented"] = True
        if rights.gives_approval(approval, actor):
            given["approved_by"] = actor
        if given and _open(approval).update(**given):
            approval.refresh_from_db()
            if approval.awaits_approver or approval.awaits_consent:
                _log("approval.partly_granted", approval, actor)
                cards.refresh(approval)
            elif _end(approval, State.APPROVED, "approval.granted", actor=actor):
                queue_work(approval)
                _withdraw_repeats(approval, actor)
            return
    _refuse(approval, actor)


def alike(approval: Approval) -> QuerySet[Approval]:
    """Those that wait for an approver to allow exactly the same work. It may be among them."""
    return Approval.objects.filter(
        workspace=approval.workspace_id,
        state=State.PENDING,
        expires_at__gt=timezone.now(),
        needs_approver=True,
        title=approval.title,
        payload=approval.payload,
        consent_from=approval.consent_from_id,
    ).order_by("pk")


def _withdraw_repeats(granted: Approval, actor: Person) -> None:
    """Cards in different threads look unrelated, and approving both would do the work twice."""
    first = granted.decision.message
    for repeat in alike(granted).exclude(decision__message=first):
        message = repeat.decision.message
        if not Approval.objects.filter(may_be_told(message), pk=granted.pk).exists():
            continue
        withdraw(repeat, actor=actor, reason="The same request was approved on another card.")
        if message.thread_id != first.thread_id:  # An edit of the card notifies nobody.
            same = link("same request", first.url)
            text = f"The {same} was approved in another thread, so I won't do it twice."
            replies.reply(message, text, name="repeat", position=repeat.decision.position)


def reject(approval: Approval, *, actor: Person, reason: str = "") -> None:
    allowed = rights.may_reject(approval, actor)
    if not (allowed and _end(approval, State.REJECTED, "approval.rejected", actor, reason)):
        _refuse(approval, actor)


def cancel(approval: Approval, *, actor: Person) -> None:
    """The author takes their request back."""
    if actor.pk != approval.decision.author_id:
        _refuse(approval, actor, f"Only {approval.decision.author} can cancel this.")
    if not withdraw(approval, actor=actor, reason=""):
        _refuse(approval, actor)


def withdraw(approval: Approval, *, actor: Person | None, reason: str) -> bool:
    """End a waiting approval, with no check of rights. False if it had already ended."""
    return _end(approval, State.WITHDRAWN, "approval.withdrawn", actor, reason)


def expire(approval: Approval) -> None:
    _end(approval, State.EXPIRED, "approval.expired", actor=None)


@transaction.atomic
def cancel_request(message: Message, *, actor: Person, parts: Collection[int] = ()) -> list[str]:
    """Its author has called it off, or the `parts` at those positions. Says what has ended."""
    decisions = message.decisions.filter(position__in=parts) if parts else message.decisions.all()
    if not (parts and message.decisions.exclude(position__in=parts).exists()):
        Message.objects.filter(pk=message.pk).update(cancelled=True)  # Nothing more is written.
        for asked in message.open_questions.all():
            questions.close(asked)
    scheduled = waits.scheduled(message.workspace).filter(decision__in=decisions)
    why, notify = f"{actor} cancelled it.", actor != message.author
    ended = [
        one.summary for one in scheduled if waits.end(one.decision, why, actor=actor, notify=notify)
    ]
    waiting = Approval.objects.filter(decision__in=decisions, state=State.PENDING).order_by("pk")
    return ended + [plain(one.title) for one in waiting if withdraw(one, actor=actor, reason="")]


def withdraw_corrected(decisions: QuerySet[Decision], *, actor: Person, undos: bool) -> None:
    """After "sorry, I meant ENG-6", the delete of ENG-5 must not go on waiting.

    An undo of the mistake is still wanted, unless `undos` are to end too.
    """
    corrected = list(decisions.exclude(route=Route.PLAN))  # A plan is revised instead.
    for approval in Approval.objects.filter(decision__in=corrected, state=State.PENDING):
        if undos or not approval.payload.get("undoes"):
            withdraw(approval, actor=actor, reason=CORRECTED)
    for decision in corrected:
        waits.end(decision, CORRECTED, actor=actor)


def queue_work(approval: Approval) -> None:
    jobs.enqueue(
        "approval.execute",
        workspace_id=approval.workspace_id,
        subject=approval.pk,
        arguments={"position": approval.decision.position},
        message=approval.decision.message,
    )


def _open(approval: Approval) -> QuerySet[Approval]:
    return Approval.objects.filter(
        pk=approval.pk, state=State.PENDING, expires_at__gt=timezone.now()
    )


@transaction.atomic
def _end(
    approval: Approval, state: str, event: str, actor: Person | None, reason: str = ""
) -> bool:
    waiting = Approval.objects.filter(pk=approval.pk, state=State.PENDING)
    ended = waiting.update(
        state=state, decided_by=actor, decided_at=timezone.now(), reason=clean(reason)
    )
    approval.refresh_from_db()
    if ended:
        _log(event, approval, actor)
        cards.refresh(approval)
        if state in (State.REJECTED, State.EXPIRED):
            cards.notify_author(approval)
            not_granted.send(Approval, decision=approval.decision)
    return bool(ended)


def _refuse(approval: Approval, actor: Person, why: str = "") -> NoReturn:
    if approval.expires_at <= timezone.now():
        expire(approval)
    _log("approval.refused", approval, actor)
    raise Refused(why or rights.why_not(approval, actor))


def _log(event: str, approval: Approval, actor: Person | None) -> None:
    audit.record(event, workspace=approval.workspace, actor=actor, decision=approval.decision)
