"""When a message is edited or deleted, withdraw the waiting work that relies on its words."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from routing.approvals import cards, waits
from routing.approvals.deciding import withdraw
from routing.approvals.progress import Progress, progress_of_work
from routing.conversations import questions, removed_words, scope
from routing.conversations.removed_words import words_in
from routing.models import Approval, Decision, Message, OpenQuestion
from routing.router import Route

MAX_FOLLOWING_ON = timedelta(days=1)  # In a DM, from one message to the next and so on.
RETRACTED = "The request was edited or deleted."
OUTDATED = "It repeated words that have since been edited or deleted. Ask again."


def retract(message: Message, *, text: str = "", attachments: Sequence[object] = ()) -> None:
    """Record an edit or a deletion. `text` and `attachments` are what the message holds now."""
    with _changing(message):
        stored = Message.objects.filter(pk=message.pk)
        stored.update(retracted=True)
        stored.filter(erased=False).update(edited_text=text, attachments=list(attachments))
        asked_for = _with_amendments(message)
        related = Message.objects.filter(Q(pk__in=asked_for) | Q(completes__in=asked_for))
        for asked in OpenQuestion.objects.filter(message__in=related):
            questions.close(asked)
        _end_waiting(Q(message__in=related), RETRACTED)


def replace_attachments(message: Message, attachments: Sequence[object]) -> None:
    """Update a linked, forwarded or previewed message, without withdrawing the request."""
    with _changing(message):
        Message.objects.filter(pk=message.pk, erased=False).update(attachments=list(attachments))


def cancel_if_outdated(decision: Decision, payload: dict[str, Any]) -> None:
    """Call the request off if it would publish words that were removed after it was made."""
    message = decision.message
    written, asked_for = _words_to_publish(payload), words_in(*payload.get("changes_asked", ()))
    if not (written or asked_for):
        return
    removals = list(removed_words.of_thread(message.thread_id))
    before = [row for row in removals if row.message_id <= message.pk]
    gone = removed_words.among(written, before, message)
    gone |= removed_words.among(asked_for, removals, message)  # Asked for after the request.
    if gone and (gone := gone - removed_words.still_said(message)):
        _cancel_for(decision, gone)


def _with_amendments(message: Message) -> list[int]:
    """Its id, and those of the later messages that have taken its place."""
    later = _later_in_channel(message).order_by("pk")
    ids = [message.pk]
    for pk, amended, completes in later.values_list("pk", "understanding__amended", "completes"):
        ids += [pk] if amended in ids or completes in ids else []
    return ids


def _later_in_channel(message: Message) -> QuerySet[Message]:
    """Its author's, where they may follow on from it."""
    later = Message.objects.filter(author=message.author_id, pk__gt=message.pk)
    if not scope.is_in_dm(message):
        return later.filter(thread=message.thread_id)
    until = message.sent_at + MAX_FOLLOWING_ON
    return later.filter(
        thread__channel=message.thread.channel_id, sent_at__range=(message.sent_at, until)
    )


def _cancel_follow_ups_in_dm(message: Message, gone: set[str]) -> None:
    """There, "same for ENG-5" repeats words from a thread that is not its own."""
    later = _later_in_channel(message).exclude(thread=message.thread_id)
    gone = gone - {word for row in later for word in removed_words.shown_by(row)}
    for decision, payload in _unfinished(Q(message__in=later, stated=False) & ~Q(route=Route.PLAN)):
        if repeated := gone & _words_to_publish(payload):
            _cancel_for(decision, repeated)


def _cancel_for(decision: Decision, gone: set[str]) -> None:
    message = decision.message
    Message.objects.filter(pk=message.pk).update(cancelled=True)
    for approval in decision.approvals.all():
        approval.title = removed_words.masked(approval.title, gone.__contains__)
        approval.details = ""
        approval.save(update_fields=["title", "details"])
        cards.refresh(approval)
    _end_waiting(Q(message=message), OUTDATED)


@contextmanager
def _changing(message: Message) -> Iterator[None]:
    with transaction.atomic():
        before = removed_words.shown_by(Message.objects.select_for_update().get(pk=message.pk))
        yield
        if gone := before - removed_words.shown_by(Message.objects.get(pk=message.pk)):
            removed_words.note(message, gone)
            for decision, payload in _unfinished(Q(message__thread=message.thread_id)):
                cancel_if_outdated(decision, payload)
            if scope.is_in_dm(message):
                _cancel_follow_ups_in_dm(message, gone)


def _unfinished(which: Q) -> Iterator[tuple[Decision, dict[str, Any]]]:
    """The requests that may yet write something, each with what it would write."""
    decisions = Decision.objects.filter(which, message__erased=False, kind=Decision.Kind.REQUEST)
    related = ("approvals", "effects", "message__jobs")
    for decision in decisions.select_related("message").prefetch_related(*related):
        message = decision.message
        approval = max(decision.approvals.all(), key=lambda one: one.pk, default=None)
        is_waiting = approval and approval.state == Approval.State.PENDING
        if is_waiting or not message.handled or progress_of_work(decision) is not Progress.DONE:
            match = message.matches[decision.position] if message.matches else {}
            proposed = (match.get("proposal") or {}).get("payload", {})
            yield decision, approval.payload if approval else proposed


def _words_to_publish(payload: dict[str, Any]) -> set[str]:
    """The words of the free text in a plan, a review, a new ticket, a comment or an edit."""
    words = _words_of([payload.get("plan"), payload.get("review")])
    for step in payload.get("steps", ()):
        before, after = step.get("ticket", {}), step.get("draft") or step.get("after", {})
        words |= _words_of(step.get("body"))
        for field in ("title", "description"):
            words |= _words_of(after.get(field)) - _words_of(before.get(field))
    return words


def _words_of(value: object) -> set[str]:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return {word for part in parts for word in _words_of(part)}
    return words_in(value) if isinstance(value, str) else set()


def _end_waiting(which: Q, reason: str) -> None:
    decisions = Decision.objects.filter(which)
    for approval in Approval.objects.filter(decision__in=decisions, state=Approval.State.PENDING):
        withdraw(approval, actor=None, reason=reason)
    for decision in decisions.filter(waits=True):
        waits.end(decision, reason)
