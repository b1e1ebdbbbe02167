"""A run's life: queued, started once, ended once. Its effect follows in the same transaction."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from integrations.chat import plain
from integrations.process import Ending, Result
from routing import audit, jobs
from routing.conversations import notices
from routing.conversations.text import clean
from routing.handlers.actions import cards
from routing.handlers.actions.spec import RunSpec, fingerprint, title
from routing.handlers.context import HandlerContext
from routing.jobs import effects
from routing.models import Approval, Decision, Effect, SavedAction
from routing.models.actions import Run

State = Run.State

JOB = "action.run"

# Sent with `decision`, in the transaction after which its run is known not to have succeeded.
run_failed = Signal()


def execute(context: HandlerContext, payload: dict[str, Any], *, approval: Approval | None) -> None:
    queue(context.decision, RunSpec.model_validate(payload))


@transaction.atomic
def queue(decision: Decision, run_spec: RunSpec) -> None:
    """Queue the decision's run. It gets another only when an approver has pressed Retry."""
    workspace = decision.workspace
    repo = workspace.repos.filter(pk=run_spec.repo_id or 0).first()
    summary = plain(f"Run {title(run_spec.name, repo, run_spec.parameters)}")
    effect, _ = Effect.objects.select_for_update().get_or_create(
        decision=decision, name="run", defaults={"workspace": workspace, "summary": summary}
    )
    if effect.state != Effect.State.PENDING or effect.runs.filter(state__in=Run.ACTIVE).exists():
        return
    run = workspace.runs.create(
        decision=decision,
        effect=effect,
        action=workspace.actions.filter(pk=run_spec.action_id).first(),
        name=run_spec.name,
        fingerprint=run_spec.fingerprint,
        repo=repo,
        parameters=run_spec.parameters,
        commit=run_spec.commit,
    )
    if reason := why_not_start(run):
        skip(run, reason)
        return
    jobs.enqueue(
        JOB,
        workspace_id=workspace.pk,
        key=f"action:{run_spec.action_id}",
        subject=run.pk,
        arguments=run_spec.model_dump(mode="json", exclude={"parameters"})
        | {"position": decision.position},
        message=decision.message,
    )
    cards.show_progress(run)


def why_not_start(run: Run) -> str:
    """Asked again at the last moment, since a run may have waited for days."""
    action, decision = run.action, run.decision
    if action is None:
        return "The saved action has been removed."
    if decision.message.original.erased or decision.message.is_withdrawn():
        return "The request was edited, deleted, cancelled or erased."
    if fingerprint(action, run.repo) != run.fingerprint:
        return "The saved action has been changed since this was asked for. Ask again."
    if not action.allows(decision.author, decision.channel):
        return "The saved action is now limited to other people or channels."
    if (newer := run.superseded_by()) and _would_undo(run, action, newer):
        return f"It is superseded by {newer}, which was asked for later. If need be, ask again."
    if held := action.runs.filter(holds=True).first():
        return (
            f"Nobody knows yet what run {held.pk} did, so {action} is on hold. Say whether it"
            " happened, in its thread or on its page, then ask again."
        )
    return ""


def _would_undo(run: Run, action: SavedAction, newer: Run) -> bool:
    """Whether a later run stops this one: any retry, or a first run of an older version."""
    if run.effect.runs.filter(pk__lt=run.pk).exists():
        return True
    sends_out = action.kind not in (SavedAction.Kind.BUILD, SavedAction.Kind.CHECK)
    if not (sends_out and newer.started_at and newer.what_it_sends != run.what_it_sends):
        return False
    # One that waited for a merge was given its commit only just now.
    waited = run.decision.effects.filter(name=Effect.WAIT, result__commit=run.commit)
    return not (run.commit and waited.exists())


@transaction.atomic
def start(run: Run, action: SavedAction, **facts: Any) -> bool:
    """Commit that the run is under way, before anything is done. False if it was cancelled."""
    effects.check_not_withdrawn(run.decision.message)
    now = timezone.now()
    deadline = now + timedelta(seconds=action.timeout)
    changes = {"state": State.RUNNING, "started_at": now, "deadline": deadline, **facts}
    if not _move(run, Q(state=State.QUEUED, cancelled_at=None), **changes):
        return False
    _effect(run, state=Effect.State.SENDING, sent_at=now)
    cards.show_progress(run)
    return True


@transaction.atomic
def put_back(run: Run) -> None:
    """The service did not accept the run, so queue it again."""
    if _move(run, Q(state=State.RUNNING), state=State.QUEUED, started_at=None, deadline=None):
        _effect(run, state=Effect.State.PENDING, sent_at=None)


@transaction.atomic
def skip(run: Run, reason: str, *, state: str = State.NOT_STARTED) -> None:
    """End a run that has not started."""
    if _move(run, Q(state=State.QUEUED), state=state, summary=reason, ended_at=timezone.now()):
        _report(run)


@transaction.atomic
def finish(run: Run, result: Result) -> None:
    unknown = result.ending is Ending.UNKNOWN
    open_to_it = Q(state=State.RUNNING)
    if not unknown:  # A worker that was taken for dead may still bring the real result.
        open_to_it |= Q(state=State.UNKNOWN, holds=True)
    changes = {
        "state": result.ending.value,
        "summary": clean(result.summary),
        "holds": unknown or result.may_continue,
        "ended_at": timezone.now(),
    }
    if result.output:
        changes["output"] = clean(result.output)
    if _move(run, open_to_it, **changes):
        _report(run)


def clear_hold_notice(run: Run) -> None:
    run.workspace.notices.filter(key=f"run:{run.pk}").update(dismissed=True)


def _report(run: Run) -> None:
    if run.state == State.SUCCEEDED:
        _effect(run, state=Effect.State.DONE, error="")
    else:
        state = Effect.State.UNKNOWN if run.holds else Effect.State.FAILED
        _effect(run, state=state, error=run.summary)
    audit.record(
        f"run.{run.state}", workspace=run.workspace, actor=None, subject=run, decision=run.decision
    )
    cards.show_result(run)
    if not (run.state == State.SUCCEEDED or run.holds):
        run_failed.send(Run, decision=run.decision)
    if run.holds:
        notices.notify_admins(
            run.workspace,
            f"The saved action {run.name} is on hold until someone checks run {run.pk}.",
            key=f"run:{run.pk}",
            path=f"runs/{run.pk}/",
        )
    else:
        clear_hold_notice(run)


def _move(run: Run, condition: Q, **changes: Any) -> bool:
    moved = Run.objects.filter(condition, pk=run.pk).update(**changes)
    run.refresh_from_db()
    return bool(moved)


def _effect(run: Run, **changes: Any) -> None:
    Effect.objects.filter(pk=run.effect_id).update(**changes)
