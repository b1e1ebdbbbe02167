"""Stores a message's decisions, questions, refusals and approvals in one transaction."""

import logging
from dataclasses import asdict
from time import perf_counter
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from integrations.chat import plain
from routing import approvals, dialogue
from routing.conversations import questions, replies
from routing.conversations.text import without_call
from routing.handlers import clarify
from routing.handlers.context import HandlerContext
from routing.models import Decision, Message, OpenQuestion, Thread
from routing.pipeline import running
from routing.router import ACTING, Facts, Outcome, Route, Verdict
from routing.understand.types import Understanding

logger = logging.getLogger(__name__)

PLACED = ("addressed", "late", "completes", "completes_position", "mentions")


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, int] = {}
        self._last = perf_counter()

    def lap(self, name: str) -> None:
        before, self._last = self._last, perf_counter()
        self.laps[name] = round((self._last - before) * 1000)


def record(
    contexts: list[HandlerContext],
    move: dialogue.NewRequest | dialogue.Answer,
    understanding: Understanding,
    facts: list[Facts],
    verdicts: list[Verdict],
    clock: Stopwatch,
) -> None:
    message = contexts[0].message
    for context, own_facts, verdict in zip(contexts, facts, verdicts, strict=True):
        context.decision = _add_decision(
            message,
            position=context.position,
            model=understanding.model,
            to_relay=understanding.to_relay,
            ticket=context.match.ticket,
            action=context.match.action,
            repo=context.match.repo,
            **clock.laps,
            **asdict(own_facts),
            **asdict(verdict) | {"guard": verdict.guard or ""},
        )
    speaking = [each for each in contexts if running.speaks(each.decision)]
    message.understanding = understanding.model_dump(mode="json")
    message.matches = [context.match.model_dump(mode="json") for context in contexts]
    message.handled = not any(running.needs_a_handler(each.decision) for each in speaking)
    message.save(update_fields=[*PLACED, "understanding", "matches", "handled"])

    answered = close_questions(move)
    goes_ahead = any(each.decision.outcome in ACTING for each in speaking)
    if goes_ahead and understanding.amended:
        amended = Decision.objects.filter(message=understanding.amended)
        approvals.withdraw_corrected(amended, actor=message.author, undos=True)
    elif isinstance(move, dialogue.NewRequest) and move.replaces:
        # Also during a pause, or the mistake would go on waiting.
        heard = [each for each in contexts if each.decision.outcome != Outcome.SILENCE]
        if any(each.match.proposal for each in heard):
            corrected = _like(Decision.objects.filter(message=move.replaces), heard)
            approvals.withdraw_corrected(corrected, actor=message.author, undos=False)
    for context in speaking:
        _respond(context, after=answered if isinstance(move, dialogue.Answer) else None)
    _remember_subject(message.thread, speaking)
    if speaking and (dropped := _dropped(understanding, speaking)):
        quoted = ", ".join(f"“{plain(words)}”" for words in dropped)
        text = f"I could not place this part, and did nothing about it: {quoted}"
        replies.reply(message, text, position=len(contexts))


@transaction.atomic
def record_unread(message: Message, move: dialogue.Refusal | dialogue.Aside) -> None:
    kind = Decision.Kind.ASIDE if isinstance(move, dialogue.Aside) else Decision.Kind.REFUSAL
    outcome = Outcome.REFUSE if move.addressed else Outcome.SILENCE
    decision = record_other(message, move, kind=kind, outcome=outcome, reason=move.reason[:200])
    if running.speaks(decision):
        replies.reply(message, plain(move.reason))


def record_other(message: Message, move: dialogue.Move, **columns: Any) -> Decision:
    """The decision on a message that is no request. It has no intent, route or rule."""
    message.addressed, message.matches, message.handled = move.addressed, [], True
    message.save(update_fields=["addressed", "matches", "handled"])
    close_questions(move)
    return _add_decision(message, addressed=move.addressed, to_relay=move.addressed, **columns)


def close_questions(move: dialogue.Move) -> OpenQuestion | None:
    """Close the questions that the message ends, and return the first."""
    closed = list(OpenQuestion.objects.filter(pk__in=move.closes)) if move.closes else []
    for asked in closed:
        questions.close(asked)
    return closed[0] if closed else None


def _add_decision(message: Message, **columns: Any) -> Decision:
    decision = Decision.objects.create(
        workspace=message.workspace,
        message=message,
        author=message.author,
        channel=message.thread.channel,
        threshold=message.workspace.threshold,
        **{"mode": message.mode} | columns,
    )
    shown = {
        name: getattr(decision, name) for name in ("route", "rule", "guard", "outcome", "model")
    }
    logger.info(
        "decision", extra={"workspace": message.workspace.slug, "decision": decision.pk} | shown
    )
    return decision


def _like(earlier: QuerySet[Decision], contexts: list[HandlerContext]) -> QuerySet[Decision]:
    """Those that a correction is about: "I meant ENG-6" is about no run, nor "deploy" a restart."""
    same_action = earlier.filter(action__in=[each.match.action for each in contexts])
    if same_action.exists():
        return same_action
    if dialogue.is_replacement(contexts[0].message.text):
        return earlier
    return earlier.filter(intent__in=[each.request.intent for each in contexts])


def _dropped(understanding: Understanding, contexts: list[HandlerContext]) -> list[str]:
    """Words that are the whole of a request that Relay asks about go on with the answer."""
    asked_about = {
        without_call(each.text) for each in contexts if each.decision.route == Route.CLARIFY
    }
    return [words for words in understanding.not_done if without_call(words) not in asked_about]


def _respond(context: HandlerContext, *, after: OpenQuestion | None) -> None:
    decision = context.decision
    if decision.outcome == Outcome.REFUSE:
        # Through a person's own connection, a refusal to a guest would carry that person's name.
        if not (context.message.on_behalf_of_id and decision.outsider):
            context.reply(f"I can't do that. {plain(decision.reason)}")
    elif decision.route == Route.CLARIFY:
        clarify.ask(context, after=after)
    elif not running.needs_a_handler(decision):
        approvals.request(decision, running.proposal_of(context))
    elif decision.outcome == Outcome.ACT:  # Its thread may have changed while it was being read.
        approvals.cancel_if_outdated(decision, running.proposal_of(context).payload)


def _remember_subject(thread: Thread, contexts: list[HandlerContext]) -> None:
    """What "it" and "the repo" mean in the thread from now on."""
    for context in contexts:
        if context.decision.outcome != Outcome.REFUSE:
            thread.ticket = context.match.ticket or thread.ticket
            thread.repo_id = context.match.repo_id or thread.repo_id
    if contexts and (thread.ticket or thread.repo_id):
        thread.save(update_fields=["ticket", "repo"])
