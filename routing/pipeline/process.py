"""The life of a stored message: interpret, understand, match, route, record, run.

Every source comes through here. A job may be run again after a crash or an outage, so each step
picks up from what the one before it has stored.
"""

from django.db import transaction

from routing import clients, dialogue, jobs, router
from routing.conversations import replies
from routing.handlers.context import HandlerContext, turns
from routing.models import Job, Message
from routing.pipeline import controls, matching, reading, recording, running, situation, staleness
from routing.pipeline.recording import Stopwatch
from routing.understand import given
from routing.understand.types import Turn


def process_queued(job: Job) -> None:
    messages = Message.objects.select_related("workspace", "thread__channel", "author")
    message = messages.get(jobs=job)
    clients.preload(message.workspace)
    process(message, job=job)


def process(message: Message, *, job: Job, is_first: bool = False) -> None:
    """`is_first`: this job has just stored the message, and it is all that its thread holds."""
    if message.handled:
        return
    job.message = message
    if not dialogue.may_overtake(message.text):
        controls.drop_if_corrected(message)
        _wait_for_turn(message, job)
        if not is_first:
            message.refresh_from_db(fields=["handled", "retracted", "cancelled", "matches"])
    if message.handled:
        return

    if message.matches is None:
        contexts = _decide(message, job, earlier=() if is_first else turns(message))
    else:
        contexts = [HandlerContext.at(message, place) for place in range(len(message.matches))]
    _run(message, contexts)


def _decide(message: Message, job: Job, *, earlier: tuple[Turn, ...]) -> list[HandlerContext]:
    """Give the message its decisions, and return the requests that are left to run."""
    clock, names = Stopwatch(), reading.Names(message.workspace)

    # 1. Interpret: what is the message in its conversation?
    move = dialogue.interpret(situation.load(message, earlier))
    if isinstance(move, dialogue.Control):
        controls.run(message, move)
        return []
    if isinstance(move, dialogue.Refusal | dialogue.Aside):
        recording.record_unread(message, move)
        return []
    _wait_for_turn(message, job)

    # 2. Understand: which requests does it hold?
    move, understanding = reading.understand_move(message, move, earlier, names)
    # In other words than a control's, it may call waiting work off, and perhaps ask for more.
    if cancel := controls.called_off_by(message, move, understanding, earlier):
        if not (rest := given.without_call_offs(understanding)):
            controls.run(message, cancel)
            return []
        move = dialogue.NewRequest(addressed=move.addressed, closes=move.closes)
        understanding = rest
    situation.place(message, move)
    clock.lap("understand_ms")

    # 3. Match the names in each request with the workspace's own. Nothing is changed.
    contexts = matching.match(message, understanding, earlier, names)

    # 4. Route: the rules, and then the guards.
    facts = matching.facts(contexts, message.workspace.threshold)
    verdicts = [router.decide(each, message.workspace.threshold) for each in facts]
    clock.lap("match_ms")

    # 5. Record the decisions, together with the questions, refusals and approvals that follow.
    with transaction.atomic():
        if staleness.amends_what_is_gone(understanding):
            recording.record_unread(message, dialogue.Refusal(reason=staleness.AMENDS_NOTHING))
            return []
        if cancel:
            controls.cancel_beside_requests(message, cancel)
        recording.record(contexts, move, understanding, facts, verdicts, clock)
    return [] if message.handled else contexts


def _run(message: Message, contexts: list[HandlerContext]) -> None:
    # 6. Run each request, in the order written.
    for context in contexts:
        running.start(context)
    if message.handled:
        return

    stored = Message.objects.filter(pk=message.pk)
    if not message.has_parts:
        stored.update(handled=True)
        return
    with transaction.atomic():
        stored.update(handled=True)
        replies.release_shared(message)


def _wait_for_turn(message: Message, job: Job) -> None:
    """Requests run in order under a job key of their own.

    Edits, deletions and "cancel" stay under the thread's key, and so overtake a request that
    waits for a service.
    """
    jobs.move_to_key(job, f"{message.thread.key}:requests")
