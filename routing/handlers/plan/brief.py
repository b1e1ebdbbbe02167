"""Without Claude there is no plan, only a brief for a person, as a ticket or a comment on one."""

import re
from contextlib import suppress
from dataclasses import replace
from textwrap import shorten

from integrations.chat import code, link, plain
from integrations.errors import Permanent, ServiceError
from integrations.tracker import Ticket
from routing.approvals import Proposal
from routing.conversations.text import without_call
from routing.handlers.codebase import ci, finding, terms
from routing.handlers.codebase.view import View
from routing.handlers.context import HandlerContext
from routing.handlers.plan import asking, origin, revising
from routing.handlers.plan.origin import Origin
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import Brief, CannotPlan
from routing.handlers.tickets import briefs, reading
from routing.jobs import effects
from routing.models import Decision, Effect
from routing.router import Route

MAX_FILES = 6
TITLE_CHARACTERS = 100


def propose(task: Task, *, why: str) -> Proposal:
    context, task = task.context, _with_unfiled(task)
    ticket = origin.ticket_meant(task) or _added_to(task)
    title = f"{ticket.key} {_title(ticket.title)}" if ticket else _title(task.request)
    sections = [
        f"**Request:** {_quoted(task.request)}",
        *(f"**Change asked for:** {_quoted(change)}" for change in task.changes_asked),
        *_where_to_look(task, ticket),
    ]
    honest = f"{plain(why)} So this is a brief and not a plan, and I will write no code."
    try:
        destination = briefs.where(context, ticket.key if ticket else "")
    except Permanent as error:
        how = "add it to the ticket" if ticket else "file it as a ticket"
        cannot_file = f"I can't {how} either. {plain(str(error))}"
        raise CannotPlan("\n\n".join([honest, *sections, cannot_file])) from None
    brief = Brief(
        **task.common,
        title=title,
        body="\n\n".join(sections),
        destination=destination,
        ticket=ticket.key if ticket else "",
    )
    filing = (
        f"adds it as a comment on {link(ticket.key, ticket.url)}"
        if ticket
        else "files it as a ticket"
    )
    parts = [f"{honest} Approving it {filing} in {plain(destination)}.", *sections]
    return task.proposal(brief, title=f"Brief for {task.repo.name}: {title}", parts=parts)


def file(context: HandlerContext, brief: Brief) -> None:
    started = context.decision.effects.filter(name="brief").exclude(state=Effect.State.PENDING)
    if not started.exists() and briefs.where(context, brief.ticket) != brief.destination:
        why = "Tickets no longer go where the approved brief said."
        effects.give_up(context.decision, "brief", summary="File the brief", error=why)
        text = f"I filed nothing. {why} Ask again."
    else:
        if brief.ticket:
            effect = briefs.comment(context, brief.ticket, brief.body)
        else:
            effect = briefs.file(context, title=brief.title, body=brief.body)
        text = {
            Effect.State.DONE.value: f"I filed the brief. {effect.summary}",
            Effect.State.FAILED.value: f"I could not file the brief. {plain(effect.error)}",
        }.get(effect.state, f"The brief may not have been filed. {plain(effect.error)}")
    context.reply(text, name="result")


def _with_unfiled(task: Task) -> Task:
    """A brief with nowhere to be filed has no card to amend, so "also ..." is joined to it here."""
    context = task.context
    earlier = Decision.objects.filter(
        message__thread=context.thread, message__lt=context.message.pk, route=Route.PLAN
    )
    if earlier.filter(approvals__isnull=False).exists():
        return task
    for decision in earlier.filter(repo=task.repo.name).order_by("-pk"):
        taken_back = decision.message.erased or decision.message.is_withdrawn()
        if taken_back or not revising.AMENDING.search(without_call(task.request)):
            break
        if not asking.for_review(request := HandlerContext.of(decision).text):
            task = replace(task, request=request, changes_asked=(task.request, *task.changes_asked))
    return task


def _added_to(task: Task) -> Ticket | None:
    """After a brief was filed, "also add a test" belongs on the same ticket."""
    if not revising.AMENDING.search(without_call(task.request)):
        return None
    filed = Effect.objects.filter(
        decision__message__thread=task.context.thread, name="brief", state=Effect.State.DONE
    )
    last = filed.order_by("pk").last()
    found = reading.named(task.context, last.summary) if last else []
    return found[0][1] if found else None


def _title(request: str) -> str:
    words = without_call(request[: TITLE_CHARACTERS * 3])
    title = shorten(words, TITLE_CHARACTERS, placeholder="…")
    title = words[:TITLE_CHARACTERS] if title == "…" else title
    return title[:1].upper() + title[1:] or "A code change"


def _quoted(text: str) -> str:
    """Without the mention, which in a ticket would read as a new request to Relay."""
    lines = re.sub(r"@relay\b[,:]?", "", text, flags=re.IGNORECASE).splitlines()
    return plain("\n".join(line.strip() for line in lines))


def _where_to_look(task: Task, ticket: Ticket | None) -> list[str]:
    about = [ticket.title, ticket.plain_description] if ticket else []
    texts = [task.request, *task.changes_asked, *about]
    words = terms.subject(task.context, [task.repo], "\n".join(texts))
    try:
        view = View.best_available(task.repo)
        start = Origin(view, view.mirror.default_branch)
        with suppress(CannotPlan):  # A person can take the brief up where Relay could not.
            start = origin.find(task, view)
        place = f"**Repo:** {start.view.label} on {code(start.base_branch)}. {view.warning}".strip()
        if start.pull:  # Its own files, comments and checks say more than the request's words.
            return [place, ci.pull_status(task.repo, start.pull, with_comments=True)]
        if start.failed_commit:
            return [place, ci.checks(task.repo, start.failed_commit)]
        found = finding.find(start.view, words, limit=MAX_FILES)
    except ServiceError as error:
        return [f"**Repo:** {code(task.repo.name)}, which I could not read. {plain(str(error))}"]
    cite = found.view.cite
    files = [f"- {cite(file.path, file.best_lines(words)[0][0])}" for file in found.files]
    heading = "**Likely files**, going by the request's words"
    likely = "\n".join([heading, *files]) if files else "No file matches the request's words."
    return [place, likely]
