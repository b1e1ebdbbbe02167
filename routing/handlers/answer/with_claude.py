"""Claude answers from what its read-only tools show it."""

import json
from typing import Annotated, Literal

from integrations.claude import Tool, UnusableReply
from integrations.errors import NotFound, ServiceError
from integrations.operations import Value
from routing.conversations.scope import may_be_told
from routing.handlers import help
from routing.handlers.answer import deploys, matches, outcomes, status
from routing.handlers.answer.asked import Asked
from routing.handlers.codebase import loops, pulls
from routing.handlers.codebase.limits import shortened
from routing.handlers.codebase.prose import URL, Prose
from routing.handlers.codebase.pull_tools import PullTools
from routing.handlers.codebase.tickets import TicketTools
from routing.handlers.codebase.tools import CodeTools
from routing.handlers.codebase.view import View
from routing.handlers.context import HandlerContext

TASK = """
Answer the question from what the tools show. Lead with the answer, and keep to a few sentences or
a short list, in Markdown without tables or headings. Back each claim about code with its place as
`path:line` or `path:first-last`, with the full path from the repo's root. You can only read: if
something should be changed or run, say that the author can ask for it. If the author asks you to
tell someone, just write the answer, as that person will be notified of it. A summary, a standup
update or a postmortem is an answer too, and may be longer: write it from the thread and the tools.
Answer the very question asked: "my" means the author's, and one environment or branch never stands
in for another. Say what you read it from. If the tools cannot show it, say what is missing.
"""
MAX_OUTPUT_CHARACTERS = 8000
RUN_FIELDS = (
    *("id", "name", "repo__name", "parameters", "commit", "state", "summary", "output", "url"),
    *("decision__author__name", "decision__approvals__approved_by__name", "cancelled_by__name"),
    *("created_at", "started_at", "ended_at", "cancelled_at", "resolution"),
)


class Answer(Value):
    text: Annotated[str, shortened(12_000)]


class WorkspaceTools(CodeTools):
    def __init__(self, context: HandlerContext) -> None:
        super().__init__(None)
        self._context = context
        self._opened: dict[int, View] = {}

    def tools(self) -> list[Tool]:
        own: list[Tool] = [self.open_repo, self.workspace_status, self.read_run, self.resolve_trace]
        return [*super().tools(), *own]

    def open_repo(self, name: str, revision: str) -> str:
        """Point the other tools at a repo, at a branch, tag or commit; "" is its default branch."""
        repo = self._context.workspace.repos.filter(name__iexact=name).first()
        if repo is None:
            raise NotFound("There is no such repo.")
        if repo.pk not in self._opened:
            self._opened[repo.pk] = View.best_available(repo)
        self.open_view = self._opened[repo.pk].at(revision or "HEAD")
        return f"{repo.name} is open at {self.files.id}. {self.view.warning}"

    def workspace_status(self, about: Literal["queue", "deployments", "abilities"]) -> str:
        """queue: the latest runs, and what waits, is scheduled or was rejected. deployments: what
        those runs have put on each environment; open the repo at that revision to see whether a
        change is out. abilities: what Relay can do for the author."""
        if about == "deployments":
            return deploys.describe(self._context)
        if about == "abilities":
            return help.describe(self._context.message)
        return f"{status.approvals(Asked(self._context))}\n\n{outcomes.latest(self._context)}"

    def read_run(self, number: int) -> str:
        """Every field of one run of a saved action, with the end of its output."""
        runs = self._context.workspace.runs.filter(may_be_told(self._context.message), pk=number)
        run = runs.values(*RUN_FIELDS).first()
        if run is None:
            raise NotFound("There is no such run, or it was asked for in private.")
        output = pulls.without_secrets(run["output"][-MAX_OUTPUT_CHARACTERS:])
        return json.dumps({**run, "output": output}, default=str, ensure_ascii=False)

    def resolve_trace(self, trace: str) -> str:
        """The frames of a stack trace that are in the open repo, each with its latest change."""
        return matches.frames_in(self.view, trace)


def answer(context: HandlerContext) -> str:
    code = WorkspaceTools(context)
    try:
        opened = code.open_repo(context.repo.name, "") if context.repo else ""
    except ServiceError as error:
        opened = f"{context.repo} could not be opened. {error}"
    tools = [*code.tools(), *PullTools(code).tools(), *TicketTools(context).tools()]
    loop = loops.start(context, "answer", task=TASK, tools=tools)
    opening = loops.opening(
        context,
        repos=list(context.workspace.repos.values_list("name", flat=True)),
        open_repo=opened,
        ticket_of_thread=context.thread.ticket,
    )
    reply = loop.run(opening, Answer)
    shown = frozenset(URL.findall("\n".join([context.text, *loop.results])))
    text = Prose(known_urls=shown, cite=code.cite)(reply.text)
    if not text:
        raise UnusableReply("Claude gave an empty answer.")
    views = code.views_read
    notes = [f"Read {' and '.join(view.label for view in views)}."] if views else []
    notes += dict.fromkeys(view.warning for view in views)
    notes += ["I stopped at my reading limit."] if loop.cut_short else []
    return f"{text}\n\n{' '.join(filter(None, notes))}".strip()
