"""The GitHub Actions runner. It holds no worker while it waits, and outlives a restart."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from integrations import github as api
from integrations.errors import NotFound, OutcomeUnknown, Permanent, Retryable, ServiceError
from integrations.process import Ending, Result
from integrations.process.output import Output
from routing import jobs
from routing.conversations.text import clean
from routing.handlers.actions import cards, commits, runs
from routing.handlers.codebase.view import github_client
from routing.models.actions import Run, SavedAction
from routing.workspaces.actions.parameters import BRANCH

POLL_SECONDS = 10
TIME_TO_APPEAR = timedelta(minutes=1)
TIME_TO_STOP = timedelta(minutes=6)  # GitHub gives a cancelled job five.
MAX_LOGS = 3
OVERTAKEN = "A push came just as it started, so it ran on a commit that was not approved."
ENDINGS = {
    "success": Ending.SUCCEEDED,
    "cancelled": Ending.CANCELLED,
    "timed_out": Ending.TIMED_OUT,
}


def dispatch(run: Run, action: SavedAction) -> None:
    client, slug = github_client(run.workspace), run.repo.github if run.repo else ""
    if not slug:
        raise Permanent("The action's repo is not on GitHub.")
    inputs = dict(run.parameters)
    branch = inputs.pop(BRANCH, "") or client.repository(slug).default_branch
    # GitHub starts a workflow on a branch, never on a commit.
    if _was_approved(run) and run.commit not in (client.tip(slug, branch) or ())[:1]:
        raise Permanent(
            f"{branch} is no longer at the approved commit, {commits.short(run.commit)}. Ask again."
        )
    pages = f"{client.web_url}/{slug}/actions"
    if not runs.start(run, action, github_repo=slug, url=f"{pages}/workflows/{action.workflow}"):
        return
    try:
        run_id = client.dispatch(slug, action.workflow, ref=branch, inputs=inputs)
        if run_id is None:
            raise OutcomeUnknown("GitHub took the request, but did not say which run it began.")
    except Retryable:
        runs.put_back(run)
        raise
    except NotFound:
        raise NotFound(f"GitHub finds no workflow {action.workflow} in {slug}.") from None
    except OutcomeUnknown as error:
        runs.finish(run, Result(Ending.UNKNOWN, f"{error} The workflow may be running."))
        return
    with transaction.atomic():
        Run.objects.filter(pk=run.pk).update(github_run=run_id, url=f"{pages}/runs/{run_id}")
        run.refresh_from_db()
        cards.show_progress(run)
    raise jobs.Reschedule(POLL_SECONDS)


def follow(run: Run) -> None:
    assert run.github_run and run.started_at and run.deadline
    now, wait, problem = timezone.now(), float(POLL_SECONDS), ""
    stop_at = min(run.deadline, run.cancelled_at or run.deadline)
    try:
        client = github_client(run.workspace)
        remote = client.run(run.github_repo, run.github_run)
        output = _output(client, run.github_repo, remote)
        overtaken = remote.sha != run.commit and _was_approved(run)
        if remote.finished:
            result = _result(remote, output, late=now >= run.deadline == stop_at)
            if overtaken:
                result = replace(result, summary=f"{result.summary} {OVERTAKEN}")
            with transaction.atomic():
                Run.objects.filter(pk=run.pk).update(commit=remote.sha)
                runs.finish(run, result)
            return
        Run.objects.filter(pk=run.pk).update(output=clean(output))
        if now >= stop_at or overtaken:
            client.cancel(run.github_repo, run.github_run)
    except Retryable as error:
        wait, problem = max(wait, error.retry_after or 0), str(error)
    except OutcomeUnknown as error:
        problem = str(error)
    except Permanent as error:
        if not (isinstance(error, NotFound) and now < run.started_at + TIME_TO_APPEAR):
            runs.finish(run, Result(Ending.UNKNOWN, f"Relay lost track of the workflow. {error}"))
            return
    if now < stop_at + TIME_TO_STOP:
        raise jobs.Reschedule(wait)
    summary = f"The workflow should have stopped, and may still be running. {problem}"
    runs.finish(run, Result(Ending.UNKNOWN, summary.strip()))


def _was_approved(run: Run) -> bool:
    return run.decision.approvals.exists()


def _output(client: api.GitHub, slug: str, remote: api.WorkflowRun) -> str:
    """Each job's state. GitHub hands out logs only afterwards, so they come at the end."""
    lines = [] if remote.finished else [f"The workflow is {remote.status}."]
    with suppress(ServiceError):  # The result matters more than its details.
        found = client.jobs(slug, remote.id)
        lines += [f"{job.name}: {job.conclusion or job.status}" for job in found]
        telling = [job for job in found if job.failed][:MAX_LOGS] or found[-1:]
        for job in telling if remote.finished else ():
            lines += [f"\nLog of {job.name}:", client.log_or_reason(slug, job)]
    output = Output([client.token])
    output.write("\n".join(lines).encode(), final=True)
    return output.text


def _result(remote: api.WorkflowRun, output: str, *, late: bool) -> Result:
    ending = ENDINGS.get(remote.conclusion, Ending.FAILED)
    if ending is Ending.CANCELLED and late:
        return Result(Ending.TIMED_OUT, "Relay cancelled the workflow at its time limit.", output)
    return Result(ending, f"GitHub reports: {remote.conclusion.replace('_', ' ')}.", output)
