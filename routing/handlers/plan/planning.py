"""Claude reads the repo and writes a plan."""

import shlex
from secrets import token_hex

from django.utils.text import slugify

from integrations.chat import code
from integrations.git import BRANCH_PREFIX
from routing.approvals import Proposal
from routing.handlers.codebase.prose import Prose
from routing.handlers.codebase.tickets import TicketTools
from routing.handlers.codebase.tools import CodeTools
from routing.handlers.codebase.view import View
from routing.handlers.plan import wording
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan, Change, Plan
from routing.services import github

TASK = """
Plan the code change that is asked for. Read the code first: a person will approve or reject the
plan on what it says, and it will then be carried out with file tools alone, so no command can be
run. Plan the smallest change that does the job, with tests where the repo has them. List every
file. A CI workflow file that is not listed cannot be changed. Name real risks only. Keep each step
to a sentence or two, with names in backticks. If changes were asked for, write a whole new plan
that takes in every one.
"""


def propose(task: Task) -> Proposal:
    view = View.fresh(task.repo)
    client = github.client(task.context.workspace) if task.repo.github else None
    branch = task.own_branch
    if branch and wording.asks_for_new_branch(task.context.text, *task.changes_asked):
        branch = ""
    if branch and not is_open(view, branch):
        branch = ""
    view = view.at(f"refs/heads/{branch}") if branch else view

    tools = CodeTools(view)
    tickets = TicketTools(task.context)
    loop = task.start("plan", task=TASK, tools=[*tools.tools(), *tickets.tools()])
    opening = task.opening(
        commit=view.snapshot.id,
        adds_to_your_earlier_branch=branch,
        check_command=shlex.join(task.repo.check_command),
    )
    plan = loop.run(opening, Plan)
    prose = Prose(cite=tools.cite)
    title = " ".join(plan.title.split())
    if plan.obstacle.strip() or not (title and plan.steps and plan.files):
        why = prose(plan.obstacle) or "I found nothing to change."
        raise CannotPlan(f"I have no plan for that yet.\n\n{why}")

    name = slugify(title)[:40].strip("-_") or "change"
    change = Change(
        **task.common,
        plan=plan.model_copy(update={"title": title}),
        base_commit=view.snapshot.id,
        base_branch=branch or view.mirror.default_branch,
        branch=branch or f"{BRANCH_PREFIX}{name}-{token_hex(3)}",
        github=task.repo.github if client else "",
    )
    parts = [
        *wording.plan_sections(plan, prose),
        "I reached my reading limit before I had seen all that I wanted." if loop.cut_short else "",
        f"**Base:** {view.label} on {code(change.base_branch)}",
        wording.promise(change, task.repo),
    ]
    return task.proposal(change, title=f"Plan for {task.repo.name}: {title}", parts=parts)


def is_open(view: View, branch: str) -> bool:
    """Whether one of Relay's branches can take a further commit."""
    tip = view.mirror.find(f"refs/heads/{branch}")
    if tip is None or view.mirror.branch_holds(view.mirror.default_branch, tip):
        return False
    client = github.client(view.repo.workspace) if view.repo.github else None
    pull = client.find_pull(view.repo.github, head=branch) if client else None
    return pull is None or pull.state == "open"
