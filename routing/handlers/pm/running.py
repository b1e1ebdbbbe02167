"""Carries out a request's steps in order, and says how each one went."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from integrations.chat import Button, plain
from integrations.errors import Permanent, Retryable
from integrations.tracker import OPEN, Ticket
from routing import approvals
from routing.conversations import replies
from routing.handlers.case import Case
from routing.handlers.pm import drafting, proposing, undo, wording
from routing.handlers.pm.desks import Desk, locate, open_desks
from routing.handlers.pm.steps import (
    NEW,
    Edit,
    Find,
    Plan,
    Say,
    Show,
    Step,
    TicketStep,
    rebased,
    writes,
)
from routing.handlers.pm.writing import Writer, changes_since
from routing.models import Approval, Effect, Thread


@dataclass
class Report:
    writes: int
    done: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    unchanged: int = 0  # Of those done, the ones that found the ticket as it was wanted.
    can_undo: bool = False
    subject: str = ""  # A ticket whose key was not known before the steps were taken.

    def add(self, effect: Effect) -> None:
        if effect.state == Effect.State.DONE:
            self.done.append(effect.result.get("line", effect.summary))
            self.unchanged += "unchanged" in effect.result
            self.can_undo |= "undo" in effect.result
            self.subject = effect.ticket if "created" in effect.result else self.subject
        elif effect.state == Effect.State.UNKNOWN:
            advice = "I won't send it again, so please check the tracker."
            self.problems.append(
                f"**Outcome unknown:** {effect.summary}. {plain(effect.error)} {advice}"
            )
        else:
            self.problems.append(f"**Not done:** {effect.summary}. {plain(effect.error)}")

    def paragraphs(self) -> list[str]:
        lines = self.done + self.problems
        if self.writes <= 1:
            return lines + self.read
        wanted, made = self.writes - self.unchanged, len(self.done) - self.unchanged
        share = "" if made == wanted else f"{made} of "
        heading = f"Made {share}{wording.counted(wanted, 'change')}:"
        return [heading if wanted else "Nothing to change:", wording.bullets(lines), *self.read]


def carry_out(case: Case, payload: dict[str, Any], *, approval: Approval | None) -> None:
    steps, desks = Plan.model_validate(payload).steps, open_desks(case)
    writer = Writer(case, desks)
    if approval and _asks_again(case, approval, steps, writer, desks):
        return
    report = Report(writes=sum(map(writes, steps)))
    try:
        for index, step in enumerate(steps):
            if isinstance(step, Find | Show | Say):
                report.read.append(_read(case, step, writer, desks, report))
            else:
                report.add(writer.write(step, name=f"ticket:{index}"))
    except Retryable as error:
        if report.done:
            _say(case, desks, [*report.paragraphs(), plain(f"{error} The rest has to wait.")])
        raise
    undoing = undo.ABOUT in case.answers
    if undoing:
        report.read += undo.left_alone(case)
    offer = report.can_undo and not undoing
    with transaction.atomic():
        _say(case, desks, report.paragraphs(), [undo.button(case.message)] if offer else [])
        if report.subject:
            Thread.objects.filter(pk=case.thread.pk).update(ticket=report.subject)


def _read(
    case: Case, step: Find | Show | Say, writer: Writer, desks: Sequence[Desk], report: Report
) -> str:
    if isinstance(step, Say):
        return drafting.signed(case, drafting.as_typed(step.body))
    try:
        desk, access = locate(desks, step.connection_id)
        if isinstance(step, Show):
            ticket = writer.current(step)
            return wording.in_full(ticket, access.tracker.comments(ticket))
        _, listing = desk.find(step.query, step.text, limit=wording.LISTED)
        # In a tracker of any age, closed tickets would crowd the others out.
        if only_open := listing.cut and not (step.text or step.query.stages or step.query.statuses):
            narrower = step.query.model_copy(update={"stages": OPEN})
            _, listing = desk.find(narrower, "", limit=wording.LISTED)
    except Permanent as error:
        return f"**Not done:** {wording.proposed(step)}. {plain(str(error))}"
    if len(listing.tickets) == 1:
        report.subject = listing.tickets[0].key
    return wording.listing(listing, desk.name, noun="open ticket" if only_open else "ticket")


def _say(
    case: Case, desks: Sequence[Desk], paragraphs: list[str], buttons: Sequence[Button] = ()
) -> None:
    if any(desk.accesses[0].is_sample for desk in desks):
        paragraphs = [*paragraphs, wording.SAMPLE_NOTE]
    told = [case.message.mentions.get(name) for name in case.understanding.tell]
    mentions = case.workspace.people.filter(pk__in=[pk for pk in told if pk])
    replies.say(case.message, "\n\n".join(paragraphs), buttons=buttons, mentions=mentions)


def _asks_again(
    case: Case, approval: Approval, steps: Sequence[Step], writer: Writer, desks: Sequence[Desk]
) -> bool:
    """A change that matters, made while the request waited, calls for a new yes."""
    decision = approval.decision
    if decision.approvals.filter(pk__gt=approval.pk).exists():
        return True
    if decision.effects.exists():  # Under way already. Each step still checks its own ticket.
        return False
    planned: dict[str, Ticket] = {}
    renewed, news = list(steps), []
    for index, step in enumerate(steps):
        if not (isinstance(step, TicketStep) and writes(step)) or step.ticket.id.startswith(NEW):
            continue
        try:
            fetched = writer.current(step)
        except Permanent:
            continue  # The step fails with this reason when its turn comes.
        current = planned.get(fetched.id, fetched).replace(subtasks=fetched.subtasks)
        if fields := step.outdated_by(current):
            news.append(f"{wording.name(current)}: {plain(changes_since(step, current, fields))}")
        renewed[index] = rebased(step, current)
        planned[current.id] = step.applied_to(current) if isinstance(step, Edit) else current
    if news:
        said = "I did nothing, because this changed while the request waited:"
        changes = wording.bullets(list(dict.fromkeys(news)))
        text = f"{said}\n\n{changes}\n\nHere it is again, as things stand now."
        with transaction.atomic():
            replies.say(case.message, text, name=f"changed:{approval.pk}")
            approvals.request(decision, proposing.proposal(renewed, desks))
    return bool(news)
