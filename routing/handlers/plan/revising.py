"""Asking for changes to a plan that waits: it is voided, and a new one is written."""

import re

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from integrations.chat import plain
from routing import approvals
from routing.conversations.buttons import Refused
from routing.conversations.text import without_call
from routing.handlers.context import HandlerContext
from routing.handlers.plan import asking
from routing.models import Approval, Message, Person
from routing.router import Route

ASKED = "Changes were asked for: "
MAX_CHARACTERS = 4000
HOW_TO_ASK = "To ask for changes, reply in the thread: `change the plan: ...`"

OUTRIGHT = re.compile(r"(?:change|revise|update|amend) (?:the|this|your) plan\b\W*", re.IGNORECASE)
AMENDING = re.compile(
    r"\A(?:also|and|but|plus|actually|instead|only|no|don['’]?t|do not|(?:can|could) you also)\b"
    r"|\b(?:instead|as well|(?:the|this|your) plan)\b|\btoo\Z",
    re.IGNORECASE,
)
MOVING = re.compile(
    r"\b(?:it|that|this) (?:in|on|to|for) .{1,60} instead\b|\bI meant\b|\bwrong repo\b"
    r"|\A(?:actually|no|sorry)\W+(?:(?:do|make|put) (?:it|that|this) )?(?:in|on|use) ",
    re.IGNORECASE,
)


def job_key(message: Message) -> str:
    """A thread's plans are written and carried out in order, so each sees the one before."""
    return f"plan:{message.thread_id}"


def queue_draft(context: HandlerContext, *, replaces: Approval | None = None) -> None:
    context.enqueue(
        "plan.draft", key=job_key(context.message), subject=replaces.pk if replaces else 0
    )


def can_ask_for_changes(approval: Approval, person: Person) -> bool:
    waits = approval.state == Approval.State.PENDING and approval.expires_at > timezone.now()
    is_author = person.is_active and person.pk == approval.decision.author_id
    entitled = is_author or approvals.may_approve(approval, person)
    return waits and entitled and approval.decision.route == Route.PLAN


def ask_for_changes(approval: Approval, *, actor: Person, changes: str) -> None:
    """Raises Refused."""
    changes = changes.strip()
    if not can_ask_for_changes(approval, actor):
        raise Refused(approvals.why_not(approval, actor))
    if not 0 < len(changes) <= MAX_CHARACTERS:
        raise Refused(f"Say what should change, in at most {MAX_CHARACTERS:,} characters.")
    with transaction.atomic():
        if not approvals.withdraw(approval, actor=actor, reason=f"{ASKED}{changes}"):
            raise Refused(approvals.why_not(approval, actor))
        queue_draft(HandlerContext.of(approval.decision), replaces=approval)


@transaction.atomic
def amend(context: HandlerContext) -> bool:
    """If the message amends the thread's waiting plan, act on it and return True."""
    if context.replies.filter(name="amended").exists():
        return True
    waiting, said = _waiting(context.message).last(), without_call(context.text)
    if waiting is None:
        return False
    outright = OUTRIGHT.match(said)
    same_repo = waiting.decision.repo == context.match.repo
    if not same_repo and MOVING.search(said) and waiting.decision.author_id == context.author.pk:
        if not moved_from(context):
            approvals.withdraw(waiting, actor=context.author, reason=_moved(context))
        return False  # The new plan belongs to this message, which names its repo.
    same_work = same_repo and asking.same_work(said, kind=waiting.payload.get("kind", ""))
    implied = same_work and AMENDING.search(said) and can_ask_for_changes(waiting, context.author)
    if not (outright or implied):
        return False
    kind = "brief" if waiting.payload.get("kind") == "brief" else "plan"
    answer = f"I've withdrawn that {kind}, and I'm writing a new one."
    try:
        ask_for_changes(
            waiting, actor=context.author, changes=said[outright.end() if outright else 0 :]
        )
    except Refused as refusal:
        answer = f"The plan stays as it is. {plain(str(refusal))}"
    context.reply(answer, name="amended")
    return True


def moved_from(context: HandlerContext) -> Approval | None:
    """The plan that this message withdrew, in order to have it made in another repo."""
    if not MOVING.search(without_call(context.text)):
        return None
    earlier = _plans_before(context.message).filter(decided_at__gte=context.decision.created_at)
    return earlier.filter(reason=_moved(context)).last()


def _moved(context: HandlerContext) -> str:
    return f"It was asked for in {context.match.repo} instead."


def _waiting(message: Message) -> QuerySet[Approval]:
    return _plans_before(message).filter(state=Approval.State.PENDING)


def _plans_before(message: Message) -> QuerySet[Approval]:
    return Approval.objects.filter(
        decision__message__thread=message.thread_id,
        decision__message__lt=message.pk,
        decision__route=Route.PLAN,
    ).order_by("pk")
