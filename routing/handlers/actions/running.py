"""The job behind a run. Its key is the action's, so an action's runs take turns."""

from typing import Any

from integrations.errors import Permanent
from integrations.process import Ending, Result
from routing.handlers.actions import runners, runs, workflow
from routing.handlers.actions.spec import RunSpec
from routing.handlers.context import HandlerContext
from routing.jobs.effects import INTERRUPTED
from routing.models import Job, SavedAction
from routing.models.actions import Run

STARTERS = {
    SavedAction.Runner.COMMAND: runners.run_command,
    SavedAction.Runner.WEBHOOK: runners.call_webhook,
    SavedAction.Runner.GITHUB: workflow.dispatch,
}


def advance(job: Job) -> None:
    run = Run.objects.get(pk=job.subject)
    if run.state == Run.State.QUEUED:
        _start(run)
    elif run.state == Run.State.RUNNING and run.github_run:
        workflow.follow(run)
    elif run.state == Run.State.RUNNING:
        runs.finish(run, Result(Ending.UNKNOWN, INTERRUPTED))
    elif not run.effect.runs.filter(pk__gt=run.pk).exists():
        # Retry in the approval queue reruns this failed job, so the new run is made here.
        stored = {name: value for name, value in job.arguments.items() if name != "position"}
        runs.queue(run.decision, RunSpec(**stored, parameters=run.parameters))


def end_with_its_job(job: Job, **unused: Any) -> None:
    if job.kind == runs.JOB:
        run = Run.objects.get(pk=job.subject)
        runs.skip(run, job.error)
        runs.finish(run, Result(Ending.UNKNOWN, job.error))


def _start(run: Run) -> None:
    if run.cancelled_at:
        runs.skip(run, "It had not started.", state=Run.State.CANCELLED)
        return
    if (reason := runs.why_not_start(run)) or run.action is None:
        runs.skip(run, reason)
        return
    HandlerContext.of(run.decision).wait_while_paused()
    try:
        STARTERS[SavedAction.Runner(run.action.runner)](run, run.action)
    except Permanent as error:
        runs.put_back(run)
        runs.skip(run, str(error))
