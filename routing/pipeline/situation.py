"""Loading what the dialogue step needs to know of a message's conversation."""

from dataclasses import replace
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from routing import dialogue
from routing.approvals import waits
from routing.conversations import questions
from routing.conversations.scope import conversation, is_top_of_dm, may_be_told
from routing.handlers import clarify
from routing.handlers.context import Question
from routing.models import Approval, Channel, Decision, Job, Message, Mode, OpenQuestion, Workspace
from routing.router import ACTING, Outcome, Route
from routing.understand.types import RELAY, Turn


def alone(message: Message, turns: tuple[Turn, ...]) -> dialogue.Situation:
    """What can be told without the database, which is all that a dry run has."""
    return dialogue.Situation(
        text=message.text,
        author=message.author.name,
        addressed=message.addressed,
        turns=turns,
        mentions=message.mentions,
        direct=message.thread.channel.kind == Channel.Kind.DIRECT,
        to_colleague=bool(message.on_behalf_of_id),
        late=message.late,
        from_app=message.from_app,
        withdrawn=message.retracted or message.cancelled,
        muted=message.thread.muted,
        max_length=settings.MAX_MESSAGE_LENGTH,
        max_per_minute=settings.REQUESTS_PER_MINUTE,
    )


def load(message: Message, turns: tuple[Turn, ...], *, cancels: bool = False) -> dialogue.Situation:
    """`cancels`: the message may take a request back, although its words are no control's."""
    now = alone(message, turns)
    if message.understanding is not None:
        return replace(now, understood=True)
    now = replace(
        now,
        tapped=bool(message.completes_id),
        live=message.mode is Mode.LIVE,
        uninvited=not any(turn.author == RELAY for turn in turns),
        sent_this_minute=_sent_this_minute(message),
    )
    cancels = cancels or dialogue.may_cancel(message.text)
    if not (turns or cancels or is_top_of_dm(message)):
        return now
    others = conversation(message)
    own = others.filter(author=message.author_id)
    now = replace(
        now,
        questions=_questions(message, own),
        cards=_cards(message, others),
    )
    if cancels:
        now = _with_what_can_be_cancelled(now, message, own.filter(pk__lt=message.pk))
    if not (cancels or now.cards or dialogue.is_correction(message.text)):
        return now
    answered = Q(replies__isnull=False) & ~Q(decisions__kind=Decision.Kind.CONTROL)
    return replace(
        now,
        last_answered=_newest(others.filter(answered)),
        own_last_answered=_newest(own.filter(answered)),
    )


def place(message: Message, move: dialogue.NewRequest | dialogue.Answer) -> None:
    """Set the fields that depend on the conversation, such as what the message answers."""
    message.addressed = move.addressed
    if isinstance(move, dialogue.Answer):
        question = OpenQuestion.objects.select_related("message").get(pk=move.to.id)
        asked = question.message
        message.completes = asked.original
        message.completes_position = asked.original_position(question.position)
        message.mentions = asked.mentions | message.mentions
        message.late = message.late or asked.late
    if is_top_of_dm(message) and not message.thread.ticket:
        # So that "assign it to me" means the ticket that the DM was last about.
        tickets = conversation(message).order_by("sent_at").values_list("thread__ticket", flat=True)
        message.thread.ticket = tickets.last() or ""


_IN_PROGRESS = Q(cancelled=False, retracted=False) & (
    Q(handled=False) | Q(jobs__state__in=Job.UNFINISHED)
)


def _with_what_can_be_cancelled(
    now: dialogue.Situation, message: Message, own: QuerySet[Message]
) -> dialogue.Situation:
    here = set(own.values_list("pk", flat=True))
    asked = Q(decision__author=message.author_id, decision__message__lt=message.pk) & may_be_told(
        message
    )
    cards = message.workspace.approvals.filter(asked, state=Approval.State.PENDING)
    titles = [(one.decision, one.title) for one in cards.select_related("decision__message")]
    titles += [
        (one.decision, one.summary) for one in waits.scheduled(message.workspace).filter(asked)
    ]
    waiting = [
        dialogue.WaitingWork(
            message_id=decision.message_id,
            position=decision.position,
            words=f"{title} {_words_of(decision)}",
            action=decision.action,
            here=decision.message_id in here,
        )
        for decision, title in titles
        if decision.route != Route.PLAN  # "Don't add a test" changes a plan, and does not end it.
    ]
    heard = Q(addressed=True) | Q(decisions__outcome__in=ACTING)
    under_way = own.filter(_IN_PROGRESS, heard).exclude(decisions__route=Route.PLAN)
    under_way = under_way.exclude(pk__in=[one.message_id for one in waiting]).distinct()
    waiting += (dialogue.WaitingWork(message_id=one.pk, words=one.text) for one in under_way)
    return replace(
        now,
        own_unfinished=_newest(own.filter(_IN_PROGRESS)),
        own_unanswered=_newest(own.filter(_IN_PROGRESS, handled=False, addressed=True)),
        own_last_work=_newest(own.filter(decisions__outcome__in=ACTING)),
        waiting=tuple(waiting),
    )


def _words_of(decision: Decision) -> str:
    requests = (decision.message.understanding or {}).get("requests", ())
    return (requests and requests[decision.position].get("text")) or decision.message.text


def _newest(messages: QuerySet[Message]) -> int | None:
    return messages.order_by("pk").values_list("pk", flat=True).last()


def _sent_this_minute(message: Message) -> int:
    minute = (message.sent_at - timedelta(minutes=1), message.sent_at)
    sent = Message.objects.filter(author=message.author_id, sent_at__range=minute)
    return sent.filter(addressed=True, pk__lt=message.pk).count()


def _questions(message: Message, own: QuerySet[Message]) -> tuple[dialogue.PendingQuestion, ...]:
    if message.completes_id:  # A tap says which question it answers.
        rows = OpenQuestion.objects.filter(
            message=message.completes_id, position=message.completes_position
        )
    else:
        recent = own.filter(decisions__created_at__gt=timezone.now() - questions.OPEN_FOR)
        rows = OpenQuestion.objects.filter(message__in=recent)
    found = list(rows.order_by("-message", "position"))
    return tuple(
        _pending(row, message.workspace) for row in found if row.message_id == found[0].message_id
    )


def _pending(row: OpenQuestion, workspace: Workspace) -> dialogue.PendingQuestion:
    question = Question.model_validate(row.question)
    named = workspace.repos if question.about == clarify.REPO else workspace.actions
    aliases = {} if question.free_text else dict(named.values_list("name", "aliases"))
    return dialogue.PendingQuestion(
        id=row.pk, message_id=row.message_id, question=question, aliases=aliases
    )


def _cards(message: Message, others: QuerySet[Message]) -> tuple[dialogue.WaitingCard, ...]:
    states = (Approval.State.PENDING, Approval.State.EXPIRED)
    rows = Approval.objects.filter(decision__message__in=others, state__in=states)
    return tuple(
        dialogue.WaitingCard(
            id=row.pk,
            message_id=row.decision.message_id,
            own=row.decision.author_id == message.author_id,
            expired=row.state == Approval.State.EXPIRED,
            confirmable=row.decision.outcome == Outcome.CONFIRM,
            is_plan=row.decision.route == Route.PLAN,
        )
        for row in rows.select_related("decision").order_by("pk")
    )
