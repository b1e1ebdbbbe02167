"""Carries out a request's steps in order, and says how each one went."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from integrations.chat import Button, plain
from integrations.errors import Permanent, Retryable
from integrations.tracker import Ticket
from routing import approvals
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import listing, markup, proposing, undo, wording
from routing.handlers.tickets.gateways import TrackerGateway, locate, open_gateways
from routing.handlers.tickets.steps import (
    NEW,
    Edit,
    Find,
    PostInReply,
    Show,
    StepList,
    TicketStep,
    rebased,
    writes,
)
from routing.handlers.tickets.writing import Writer, changes_since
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


def execute(context: HandlerContext, payload: dict[str, Any], *, approval: Approval | None) -> None:
    plan, gateways = StepList.model_validate(payload), open_gateways(context)
    steps, writer = plan.steps, Writer(context, gateways)
    if approval and _asks_again(context, approval, plan, writer, gateways):
        return
    report = Report(writes=sum(map(writes, steps)))
    try:
        for index, step in enumerate(steps):
            if isinstance(step, Find | Show | PostInReply):
                report.read.append(_read(context, step, writer, gateways, report))
            else:
                report.add(writer.write(step, name=f"ticket:{index}"))
    except Retryable as error:
        if report.done:
            _reply(
                context, gateways, [*report.paragraphs(), plain(f"{error} The rest has to wait.")]
            )
        raise
    report.read += plan.notes
    offer = report.can_undo and not plan.undoes
    with transaction.atomic():
        _reply(
            context, gateways, report.paragraphs(), [undo.button(context.decision)] if offer else []
        )
        if plan.undoes and not plan.in_part:
            undo.remove_button(context.workspace.decisions.get(pk=plan.undoes))
        if report.subject:
            Thread.objects.filter(pk=context.thread.pk).update(ticket=report.subject)


def _read(
    context: HandlerContext,
    step: Find | Show | PostInReply,
    writer: Writer,
    gateways: Sequence[TrackerGateway],
    report: Report,
) -> str:
    if isinstance(step, PostInReply):
        return markup.signed(context, markup.as_typed(step.body))
    try:
        if isinstance(step, Show):
            ticket, tracker = writer.current(step), locate(gateways, step.connection_id)[1].tracker
            return wording.in_full(ticket, tracker.comments(ticket))
        hits = listing.find(step, gateways)
    except Permanent as error:
        return f"**Not done:** {wording.proposed(step)}. {plain(str(error))}"
    if len(hits.found) == 1:
        report.subject = hits.tickets[0].key
    return listing.describe(step, hits, gateways)


def _reply(
    context: HandlerContext,
    gateways: Sequence[TrackerGateway],
    paragraphs: list[str],
    buttons: Sequence[Button] = (),
) -> None:
    if any(gateway.accesses[0].is_sample for gateway in gateways):
        paragraphs = [*paragraphs, wording.SAMPLE_NOTE]
    told = [context.message.mentions.get(name) for name in context.request.tell]
    mentions = context.workspace.people.filter(pk__in=[pk for pk in told if pk])
    context.reply("\n\n".join(paragraphs), buttons=buttons, mentions=mentions)


def _asks_again(
    context: HandlerContext,
    approval: Approval,
    plan: StepList,
    writer: Writer,
    gateways: Sequence[TrackerGateway],
) -> bool:
    """Ask for approval again if a field that it relies on changed while it waited."""
    decision = approval.decision
    if decision.approvals.filter(pk__gt=approval.pk).exists():
        return True
    if decision.effects.exists():  # Under way already. Each step still checks its own ticket.
        return False
    planned: dict[str, Ticket] = {}
    renewed, news = list(plan.steps), []
    for index, step in enumerate(plan.steps):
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
            context.reply(text, name=f"changed:{approval.pk}")
            again = plan.model_copy(update={"steps": tuple(renewed)})
            approvals.request(decision, proposing.proposal(again, gateways))
    return bool(news)
