"""Claude answers from what its read-only tools show it."""

from pydantic import Field

from integrations.claude import Tool, UnusableReply
from integrations.errors import NotFound, ServiceError
from integrations.operations import Value
from routing.handlers.answer import status
from routing.handlers.codebase import loops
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
tell someone, just write the answer, as that person will be notified of it.
"""


class Answer(Value):
    text: str = Field(max_length=12_000)


class WorkspaceTools(CodeTools):
    def __init__(self, context: HandlerContext) -> None:
        super().__init__(None)
        self._context = context
        self._opened: dict[int, View] = {}

    def tools(self) -> list[Tool]:
        return [*super().tools(), self.open_repo, self.workspace_status]

    def open_repo(self, name: str, revision: str) -> str:
        """Point the other tools at a repo, at a branch, tag or commit; "" is its default branch."""
        repo = self._context.workspace.repos.filter(name__iexact=name).first()
        if repo is None:
            raise NotFound("There is no such repo.")
        if repo.pk not in self._opened:
            self._opened[repo.pk] = View.best_available(repo)
        self.open_view = self._opened[repo.pk].at(revision or "HEAD")
        return f"{repo.name} is open at {self.files.id}. {self.view.warning}"

    def workspace_status(self) -> str:
        """What waits for approval in Relay, and the recent runs of its saved actions."""
        return f"{status.approvals(self._context)}\n\n{status.runs(self._context)}"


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
