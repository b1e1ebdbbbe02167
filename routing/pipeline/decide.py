"""The life of a stored message: understand, match, route, guard, record, then hand over."""

import logging
from dataclasses import asdict
from functools import partial
from time import perf_counter

from django.db import transaction

from routing.conversations import questions
from routing.handlers.context import HandlerContext, turns
from routing.models import Decision, Job, Message, Mode, OpenQuestion, Thread
from routing.pipeline import follow_ups, outcomes, reading
from routing.pipeline.judging import Judgement, judge
from routing.router import Outcome
from routing.understand.types import Turn, Understanding

logger = logging.getLogger(__name__)


def process_queued(job: Job) -> None:
    messages = Message.objects.select_related("workspace", "thread__channel", "author")
    process(messages.get(jobs=job), job=job)


def process(message: Message, *, job: Job) -> None:
    """Take a message to its end, from wherever an earlier attempt left it.

    `job` is the running job, whose key must be the thread's.
    """
    if message.handled:
        return
    job.message = message
    context = HandlerContext.of(message.decision) if message.match is not None else _decide(message)
    if not message.handled:
        outcomes.carry_on(context)
        Message.objects.filter(pk=message.pk).update(handled=True)


def record_unread(message: Message, why: str) -> None:
    """Give a decision to a message that could not be read, so that the log has its row."""
    context = HandlerContext(message, reading.refusal(message, why), ())
    _record(context, judge(context, reading.Names(message.workspace)))


def _decide(message: Message) -> HandlerContext:
    started = perf_counter()
    earlier, names = turns(message), reading.Names(message.workspace)
    understanding, asked = _understand(message, earlier, names)
    context = HandlerContext(message, understanding, earlier)
    understood = perf_counter()
    judgement = judge(context, names)
    _record(
        context,
        judgement,
        asked=asked,
        understand_ms=round((understood - started) * 1000),
        match_ms=round((perf_counter() - understood) * 1000),
    )
    return context


def _understand(
    message: Message, earlier: tuple[Turn, ...], names: reading.Names
) -> tuple[Understanding, OpenQuestion | None]:
    if message.understanding is not None:  # A button has said what is wanted.
        return Understanding.model_validate(message.understanding), None
    if unread := reading.unread(message, earlier):
        return unread, None
    read = partial(reading.read, turns=earlier, names=names)
    if found := follow_ups.understand(message, earlier, read=read):
        return found
    if message.completes_id:
        return reading.refusal(message, "That question has been answered already."), None
    return read(message), None


@transaction.atomic
def _record(
    context: HandlerContext,
    judgement: Judgement,
    *,
    asked: OpenQuestion | None = None,
    **timings: int,
) -> None:
    message, match, verdict = context.message, judgement.match, judgement.verdict
    decision = Decision.objects.create(
        workspace=context.workspace,
        message=message,
        author=context.author,
        channel=context.thread.channel,
        mode=message.mode,
        model=context.request.model,
        to_relay=context.request.to_relay,
        ticket=match.ticket,
        action=match.action,
        repo=match.repo,
        threshold=context.workspace.threshold,
        **timings,
        **asdict(judgement.facts),
        **asdict(verdict) | {"guard": verdict.guard or ""},
    )
    context.match = match
    message.understanding = context.request.model_dump(mode="json")
    message.match = match.model_dump(mode="json")
    speaks = decision.mode is Mode.LIVE and verdict.outcome is not Outcome.SILENCE
    if speaks and verdict.outcome is not Outcome.REFUSE:
        _remember_subject(context.thread, ticket=match.ticket, repo_id=match.repo_id)
    message.handled = not speaks or outcomes.settle(context, decision, after=asked)
    if asked:
        questions.close(asked)
    message.save(
        update_fields=[
            *("addressed", "late", "completes", "mentions"),
            *("answers", "understanding", "match", "handled"),
        ]
    )
    fields = ("route", "rule", "guard", "outcome", "model")
    logger.info(
        "decision",
        extra={"workspace": context.workspace.slug, "decision": decision.pk}
        | {field: getattr(decision, field) for field in fields},
    )


def _remember_subject(thread: Thread, *, ticket: str, repo_id: int | None) -> None:
    subject = ticket or thread.ticket, repo_id or thread.repo_id
    if subject != (thread.ticket, thread.repo_id):
        thread.ticket, thread.repo_id = subject
        thread.save(update_fields=["ticket", "repo"])
