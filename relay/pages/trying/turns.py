"""A thread on Try, as its owner sees it."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Prefetch, QuerySet

from integrations.chat import Button
from routing.approvals import rights
from routing.approvals.cards import reply_name
from routing.approvals.progress import Progress, progress_of_work
from routing.models import Approval, Message, Person, Reply

MAX_TURNS = 50
RIGHTS = {"approve": rights.may_approve, "reject": rights.may_reject}


@dataclass(frozen=True)
class ChatTurn:
    message: Message
    posts: list[tuple[Reply, list[Button]]]
    is_busy: bool


def turns_of(messages: QuerySet[Message], viewer: Person) -> list[ChatTurn]:
    """The newest of these messages, oldest first."""
    said_here = Prefetch("replies", Reply.objects.filter(recipient=None).order_by("pk"))
    latest = messages.prefetch_related(said_here, "decisions__approvals", "jobs").order_by("-pk")
    return [_turn(message, viewer) for message in list(latest[:MAX_TURNS])[::-1]]


def _turn(message: Message, viewer: Person) -> ChatTurn:
    barred = set(_barred(message, viewer))
    posts = [
        (reply, [it for it in reply.shown_buttons if (it.action, it.value) not in barred])
        for reply in message.replies.all()
        if not (reply.part_of_id or reply.held)
    ]
    return ChatTurn(message, posts, _is_busy(message))


def _is_busy(message: Message) -> bool:
    """A scheduled request's sleeping job does not count as busy."""
    unfinished = any(job.state in job.UNFINISHED for job in message.jobs.all())
    return unfinished and not any(
        progress_of_work(decision) is Progress.SCHEDULED for decision in message.decisions.all()
    )


def _barred(message: Message, viewer: Person) -> Iterator[tuple[str, str]]:
    """The buttons that this person is not allowed to use."""
    waiting = {
        reply_name(approval): approval
        for decision in message.decisions.all()
        for approval in decision.approvals.all()
        if approval.state == Approval.State.PENDING
    }
    for card in (reply for reply in message.replies.all() if reply.name in waiting):
        for button in card.shown_buttons:
            if button.action in RIGHTS and not RIGHTS[button.action](waiting[card.name], viewer):
                yield button.action, button.value
