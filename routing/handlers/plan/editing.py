"""Claude makes an approved change in a throw-away work tree, and the repo's checks judge it."""

import re
import shlex
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated

from django.conf import settings
from pydantic import Field

from integrations.chat import code
from integrations.claude import Tool, ToolLoop
from integrations.errors import Permanent, Retryable
from integrations.git import Snapshot, WorkTree
from integrations.operations import Value
from integrations.process import Ending, Result, last_lines, sandbox, scratch_folder
from routing.handlers.codebase import loops, pulls
from routing.handlers.codebase.limits import shortened
from routing.handlers.codebase.tools import CodeTools
from routing.handlers.codebase.view import View
from routing.handlers.context import HandlerContext
from routing.handlers.plan.types import Change
from routing.jobs import runner
from routing.models import Repo

FIX_TRIES = 2
CHECK_SECONDS = 600
MAX_CHECK_RUNS = 10
CI_FILE = re.compile(
    r"\.(github|gitea|forgejo)/(workflows|actions)/|\.(ci|circleci|buildkite|gitlab|woodpecker)/"
    r"|(.*/)?(Jenkinsfile[^/]*|[^/]*\.gitlab-ci\.ya?ml)$"
    r"|(\.(travis|drone|woodpecker|cirrus)|\.?appveyor|cloudbuild|\w+-pipelines)\.ya?ml$",
    re.IGNORECASE,
)
TASK = """
Carry out "approved_plan" with the file tools. It is what a person agreed to, so do all of it and
nothing else, even where the request asks for more. Follow the style of the code around you. Touch
a file outside the plan only if the change cannot work without it. If you have run_checks, use it as
you work, narrowed to the tests that matter. When you have replied, all the checks may be run and
their failures sent to you. Never weaken or delete a test to make it pass.
"""


class Report(Value):
    summary: Annotated[str, shortened(10_000)] = Field(
        description="What you changed in all, for a reviewer."
    )
    unfinished: Annotated[str, shortened(5000)] = Field(
        description="What of the plan is not done, or empty."
    )


class Made(Value):
    """A commit that is ready to push."""

    commit: str = ""
    parent: str
    skips_ci: bool = True
    files: tuple[str, ...]
    summary: str
    unfinished: str
    checks: str  # Markdown.
    check_output: str = ""


def is_ci_file(path: str) -> bool:
    return bool(CI_FILE.match(path))


class Editor(CodeTools):
    def __init__(self, view: View, change: Change) -> None:
        super().__init__(view)
        self._planned = change.plan.files
        self.tree = WorkTree(view.snapshot, guard=self._keep_off_ci)
        self._check_runs = 0
        # Half of the time is kept for the edit itself and for the last run of all the checks.
        self._checks_end = time.monotonic() + loops.LIMITS["edit"].seconds / 2

    @property
    def files(self) -> Snapshot:
        return self.tree.current

    def tools(self) -> list[Tool]:
        tools: list[Tool] = [*super().tools(), self.write_file, self.replace, self.delete_file]
        return tools if _why_no_checks(self.view.repo) else [*tools, self.run_checks]

    def run_checks(self, arguments: list[str]) -> str:
        """Run "check_command" on your work so far, in a sandbox with no network. `arguments` are
        added to its end, such as a test's file or name; with none, all the checks run."""
        self._check_runs += 1
        seconds = min(CHECK_SECONDS, self._checks_end - time.monotonic())
        if self._check_runs > MAX_CHECK_RUNS or seconds <= 0:
            raise Permanent("You have no runs of the checks left.")
        try:
            result = _check(self.view.repo, self.tree.current, *arguments, timeout=seconds)
        except Permanent:  # Its message names folders of the host.
            raise Permanent("The checks cannot be run here.") from None
        return f"{result.summary}\n\n{_tail(result, 150)}"

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of one."""
        self.tree.write(path, content)
        return "Written."

    def replace(self, path: str, old: str, new: str) -> str:
        """Replace text that occurs exactly once in a file."""
        self.tree.replace(path, old, new)
        return "Replaced."

    def delete_file(self, path: str) -> str:
        """Delete a file."""
        self.tree.delete(path)
        return "Deleted."

    def _keep_off_ci(self, path: str) -> None:
        if is_ci_file(path) and path not in self._planned:
            raise Permanent("A CI workflow file can be changed only if the approved plan lists it.")


def edit(
    context: HandlerContext,
    change: Change,
    view: View,
    *,
    since: datetime,
    progress: Callable[[str], None],
) -> tuple[WorkTree, Made]:
    progress("I'm making the change now.")
    editor = Editor(view, change)
    tree = editor.tree
    loop = None
    if change.reverts:
        before, after = map(view.mirror.at, change.reverts)
        tree.revert(before, after)
        report = Report(summary=f"Git reversed the changes up to {after.id[:7]}.", unfinished="")
    else:
        loop = loops.start(context, "edit", task=TASK, tools=editor.tools(), since=since)
        plan = change.plan.model_dump(exclude={"obstacle"})
        command = shlex.join(view.repo.check_command)
        report = loop.run(loops.opening(context, approved_plan=plan, check_command=command), Report)
    checks, output = "", ""
    if tree.changed():
        report, checks, output = _check_and_fix(view.repo, tree, loop, report, progress)
    if not tree.changed():
        raise Permanent("Claude changed no file." if loop else "It has been undone already.")
    cut_short = loop and loop.cut_short
    at_limit = "Claude reached its limits, so the change may be incomplete." if cut_short else ""
    return tree, Made(
        parent=tree.base.id,
        files=tuple(tree.changed()),
        summary=report.summary,
        unfinished=report.unfinished.strip() or at_limit,
        checks=checks,
        check_output=output,
    )


def _why_no_checks(repo: Repo) -> str:
    if not repo.check_command:
        return "the repo has no check command"
    return "Relay's host has no working sandbox" if sandbox.problem() else ""


def _check_and_fix(
    repo: Repo,
    tree: WorkTree,
    loop: ToolLoop | None,
    report: Report,
    progress: Callable[[str], None],
) -> tuple[Report, str, str]:
    """The last report, what the checks found, and the end of their output if they failed."""
    if reason := _why_no_checks(repo):
        return report, f"not run, as {reason}.", ""
    command = code(shlex.join(repo.check_command))
    progress(f"I made the change, and I'm running {command}.")
    try:
        result = _check(repo, tree.current)
    except Permanent:  # Its message names folders of the host.
        return report, "not run, as a dependency in the repo's settings cannot be used.", ""
    if not result.ok and not _check(repo, tree.base).ok:
        return report, f"{command} **fails**, but it fails on the base commit too.", _tail(result)
    for attempt in range(1, FIX_TRIES + 1):
        if result.ok or loop is None:
            break
        progress(f"{command} fails, so I'm fixing the change (try {attempt} of {FIX_TRIES}).")
        checked = tree.current
        failure = f"The checks fail. Fix your change. {result.summary}\n\n{_tail(result, 150)}"
        try:
            report = loop.run(failure, Report)
        except Permanent:
            tree.current = checked  # A fix that was cut off is worth less than none.
            break
        result = _check(repo, tree.current)
    if result.ok:
        return report, f"{command} passed in the sandbox.", ""
    ending = ", and Claude could not fix it" if loop else ""
    return report, f"{command} **fails**{ending}.", _tail(result)


def _check(repo: Repo, files: Snapshot, *arguments: str, timeout: float = CHECK_SECONDS) -> Result:
    with scratch_folder() as folder:
        files.export(folder)
        result = sandbox.run(
            [*repo.check_command, *arguments],
            source=folder,
            dependencies=list(map(Path, repo.check_dependencies)),
            hidden=[settings.RELAY_HOME],
            timeout=timeout,
            cancelled=runner.stopping.is_set,
        )
    if result.ending in (Ending.CANCELLED, Ending.UNKNOWN):
        raise Retryable("The checks were interrupted.")
    return result


def _tail(result: Result, lines: int = 15) -> str:
    output = pulls.without_secrets(result.output)
    return last_lines(output, lines=lines, characters=lines * 100) or result.summary
