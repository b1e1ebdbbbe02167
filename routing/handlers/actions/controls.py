"""What people can do to a run, from its thread or its page. Each may raise Refused."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from routing import audit
from routing.conversations import buttons
from routing.handlers.actions import cards, runs
from routing.jobs import effects
from routing.models import Effect, Person
from routing.models.actions import Run
from routing.workspaces.roles import Role, roles_of


def may_control(run: Run, person: Person) -> bool:
    return person == run.decision.author or bool(roles_of(person) & {Role.APPROVER, Role.ADMIN})


def cancel(run: Run, *, actor: Person) -> None:
    _check_rights(run, actor)
    with transaction.atomic():
        active = Run.objects.filter(pk=run.pk, state__in=Run.ACTIVE, cancelled_at=None)
        asked = active.update(cancelled_at=timezone.now(), cancelled_by=actor)
        run.refresh_from_db()
        if not asked:
            raise buttons.Refused(f"That run {'is stopping' if run.is_active else 'has ended'}.")
        _log("run.cancel_requested", run, actor)
        runs.skip(run, "It had not started.", state=Run.State.CANCELLED)
        if run.is_active:
            cards.show_progress(run)


def resolve_outcome(run: Run, *, happened: bool, actor: Person) -> None:
    _check_rights(run, actor)
    if not (run.holds and effects.resolve_outcome(run.effect, happened=happened, actor=actor)):
        run.refresh_from_db()
        raise buttons.Refused(run.resolution or "The outcome of that run is known already.")


def release(effect: Effect, happened: bool, actor: Person, **unused: Any) -> None:
    for run in effect.runs.filter(holds=True):
        run.holds = False
        run.resolution = f"{actor} checked: it {'happened' if happened else 'did not happen'}."
        run.save(update_fields=["holds", "resolution"])
        runs.clear_hold_notice(run)
        cards.show_result(run)
        if not happened:
            runs.run_failed.send(Run, decision=run.decision)


def tap_cancel(person: Person, value: str) -> None:
    cancel(_run(person, value), actor=person)


def tap_happened(person: Person, value: str) -> None:
    resolve_outcome(_run(person, value), happened=True, actor=person)


def tap_did_not_happen(person: Person, value: str) -> None:
    resolve_outcome(_run(person, value), happened=False, actor=person)


def _run(person: Person, value: str) -> Run:
    return person.workspace.runs.get(pk=buttons.number(value))


def _check_rights(run: Run, actor: Person) -> None:
    if not may_control(run, actor):
        _log("run.control_refused", run, actor)
        raise buttons.Refused(f"Only {run.decision.author}, an approver or an admin can do that.")


def _log(event: str, run: Run, actor: Person) -> None:
    audit.record(event, workspace=run.workspace, actor=actor, subject=run, decision=run.decision)
