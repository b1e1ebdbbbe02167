"""Whether a wait's moment has come. Between two looks its job sleeps, and holds no worker."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from integrations.errors import Busy, Permanent, Retryable
from integrations.github import Checks
from routing import jobs
from routing.approvals import rights, waits
from routing.approvals.waits import MAX_WAIT, Wait
from routing.handlers.codebase.view import github_client
from routing.handlers.context import HandlerContext
from routing.jobs.effects import WITHDRAWN
from routing.models import Approval, Effect, Mode
from routing.workspaces.roles import members

MAX_LATENESS = timedelta(minutes=15)
MIN_POLL_SECONDS = 30
CALLS_PER_LOOK = 3
CALLS_PER_HOUR = 2000  # Of a token's 5,000, for all of a workspace's waits together.


def why_too_late(wait: Wait, effect: Effect) -> str:
    if wait.at and timezone.now() > wait.at + MAX_LATENESS:
        until = "I could get to it" if wait.kind == "time" else "I stopped waiting"
        return f"Its time had passed by over 15 minutes when {until}."
    if not wait.at and timezone.now() > effect.created_at + MAX_WAIT:
        return f"I waited for {MAX_WAIT.days} days."
    return ""


def when_due(
    context: HandlerContext, approval: Approval, wait: Wait, effect: Effect
) -> dict[str, Any] | None:
    """The payload to carry out now, or None if the wait has ended. Raises Reschedule until then."""
    if effect.state == Effect.State.PENDING:
        try:
            commit = _moment_has_come(context, wait)
            _check_again(context, approval)
        except Permanent as error:
            waits.end(context.decision, str(error))
        else:
            waits.finish(effect, commit=commit)
        effect.refresh_from_db()
    if effect.state != Effect.State.DONE:
        return None
    runs_on_the_merge = approval.payload.get("commit") == "" and approval.payload.get("repo_id")
    return approval.payload | (effect.result if runs_on_the_merge else {})


def _moment_has_come(context: HandlerContext, wait: Wait) -> str:
    """Returns the commit that a merge made, if that was awaited."""
    now = timezone.now()
    if context.message.is_withdrawn():
        raise Permanent(WITHDRAWN)
    if wait.at and now < wait.at:
        raise jobs.Reschedule((wait.at - now).total_seconds())
    if wait.kind in ("time", "run"):  # The pipeline holds it back until that run has succeeded.
        return ""
    seconds = waits.scheduled(context.workspace).count() * CALLS_PER_LOOK * 3600 / CALLS_PER_HOUR
    try:
        commit = _merge_commit(context, wait) if wait.kind == "merge" else _green(context, wait)
    except Busy:
        raise
    except Retryable as error:  # An outage of GitHub's does not end the wait.
        commit, seconds = None, max(seconds, error.retry_after or 0)
    if commit is None:
        raise jobs.Reschedule(max(seconds, MIN_POLL_SECONDS))
    return commit


def _merge_commit(context: HandlerContext, wait: Wait) -> str | None:
    client = github_client(context.workspace)
    state = client.pull(wait.repo, wait.pull).state
    if state == "closed":
        raise Permanent("The pull request was closed without being merged.")
    return (state == "merged" and client.merge_commit(wait.repo, wait.pull)) or None


def _green(context: HandlerContext, wait: Wait) -> str | None:
    client = github_client(context.workspace)
    checks = client.checks(wait.repo, wait.commit)
    if wait.pull:
        head = client.pull(wait.repo, wait.pull).head_sha
    else:
        head, _ = client.tip(wait.repo, wait.branch) or ("", "")
    if head != wait.commit:
        raise Permanent(f"{wait.branch} has had a newer push. Ask again to wait for that one.")
    if checks.unread:
        raise Permanent(f"I could not read all of the checks. {checks.unread[0]}")
    if failed := failed_names(checks):
        raise Permanent(f"These checks failed: {failed}.")
    # No result at all means that none has started yet.
    return "" if checks.results and all(result.finished for result in checks.results) else None


def failed_names(checks: Checks) -> str:
    return ", ".join(result.name for result in checks.results if result.failed)


def _check_again(context: HandlerContext, approval: Approval) -> None:
    """The handler checks the ticket, and who may run the action."""
    if (mode := context.message.mode) is not Mode.LIVE:
        raise Permanent(f"Relay was set to {mode.label} when the moment came.")
    for person in filter(None, (context.author, approval.consent_from)):
        if not members().filter(pk=person.pk).exists():
            raise Permanent(f"{person} is no longer a full member.")
    if approval.approved_by and not rights.is_approver(approval, approval.approved_by):
        raise Permanent(f"{approval.approved_by} can no longer approve this.")
