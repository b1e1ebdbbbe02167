"""Claude reads the repo and writes a plan."""

import shlex
from secrets import token_hex

from django.utils.text import slugify

from integrations.chat import code, link
from integrations.git import BRANCH_PREFIX
from integrations.tracker import Ticket
from routing.approvals import Proposal
from routing.handlers.codebase.prose import Prose
from routing.handlers.codebase.pull_tools import PullTools
from routing.handlers.codebase.tickets import TicketTools
from routing.handlers.codebase.tools import CodeTools
from routing.handlers.codebase.view import View
from routing.handlers.plan import origin, wording
from routing.handlers.plan.origin import Origin
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan, Change, Plan
from routing.services import github

TASK = """
Plan the code change that is asked for. Read the code first: a person will approve or reject the
plan on what it says, and it will then be carried out with file tools and the repo's check command
alone. A "ticket", "ci" or "review_comments" shows what the request is about. Plan the smallest
change that does the job, with tests where the repo has them. List every file. A CI workflow file
that is not listed cannot be changed. Name real risks only. Keep each step to a sentence or two,
with names in backticks. If changes were asked for, write a whole new plan that takes in every one.
"""


def propose(task: Task) -> Proposal:
    start, ticket = origin.find(task, View.fresh(task.repo)), origin.ticket_meant(task)
    tools, tickets = CodeTools(start.view), TicketTools(task.context)
    about_pulls = PullTools(tools).tools() if task.repo.github else []
    loop = task.start("plan", task=TASK, tools=[*tools.tools(), *about_pulls, *tickets.tools()])
    opening = task.opening(
        commit=start.view.snapshot.id,
        branch=start.base_branch,
        adds_to_your_earlier_branch=start.base_branch if start.adds_to_own_branch else "",
        check_command=shlex.join(task.repo.check_command),
        ticket=tickets.read_ticket(ticket.url or ticket.key) if ticket else "",
        **start.evidence(),
    )
    plan = loop.run(opening, Plan)
    prose = Prose(cite=tools.cite)
    plan = plan.model_copy(update={"title": " ".join(plan.title.split())})
    if plan.obstacle.strip() or not (plan.title and plan.steps and plan.files):
        why = prose(plan.obstacle) or "I found nothing to change."
        raise CannotPlan(f"I have no plan for that yet.\n\n{why}")
    note = "I reached my reading limit before I had seen all that I wanted." * loop.cut_short
    return proposal(task, start, plan, prose=prose, ticket=ticket, note=note)


def proposal(
    task: Task,
    start: Origin,
    plan: Plan,
    *,
    prose: Prose,
    ticket: Ticket | None = None,
    note: str = "",
    reverts: tuple[str, str] | None = None,
) -> Proposal:
    is_connected = task.repo.github and github.client(task.context.workspace)
    name = slugify(plan.title)[:40].strip("-_") or "change"
    new_branch = f"{BRANCH_PREFIX}{name}-{token_hex(3)}"
    change = Change(
        **task.common,
        plan=plan,
        base_commit=start.view.snapshot.id,
        base_branch=start.base_branch,
        branch=start.base_branch if start.adds_to_own_branch else new_branch,
        github=task.repo.github if is_connected else "",
        into=task.own_push.get("into", "") if start.adds_to_own_branch else "",
        ticket=ticket.key if ticket else "",
        ticket_url=ticket.url if ticket else "",
        reverts=reverts,
    )
    pull = start.pull
    head_of = (
        f", the head of {link(f'#{pull.number}', pull.url)}"
        if pull and pull.head == start.base_branch
        else ""
    )
    parts = [
        *wording.plan_sections(plan, prose),
        note,
        f"**Base:** {start.view.label} on {code(change.base_branch)}{head_of}",
        wording.promise(change, task.repo),
    ]
    return task.proposal(change, title=f"Plan for {task.repo.name}: {plan.title}", parts=parts)
