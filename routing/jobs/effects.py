"""Makes each write to an outside service happen once, however often its job runs."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from integrations.errors import NotFound, OutcomeUnknown, Permanent, Retryable
from routing import audit
from routing.models import Decision, Effect, Job, Message, OutsideWrite, Person

State = OutsideWrite.State
Values = dict[str, Any]

# Sent with `effect`, `happened` and `actor`, in the transaction that records the outcome.
outcome_resolved = Signal()

HARMLESS = "harmless"  # Flags the job of an event that cannot cancel or edit a request.
LOOK_AGAIN_SECONDS = 0.2
WITHDRAWN = "The request, or words that it repeats, had been taken back."
INTERRUPTED = "Relay was cut off while this was under way, and cannot tell whether it happened."


class Obsolete(Permanent):
    """What was asked for no longer applies, so Retry is not offered."""


def perform(
    decision: Decision,
    name: str,
    *,
    summary: str,
    send: Callable[[str], Values],
    look: Callable[[str, datetime], Values | None] | None = None,
    repeatable: bool = False,
    ticket: str = "",
) -> Effect:
    """Do one named thing for a decision, and return it as done, failed or unknown.

    `send(key)` gives the result to keep. After a crash or a lost answer, `look(key, since)` says
    whether it had arrived. If not, it is sent again only when `repeatable`; else it is unknown.
    """
    effect, _ = Effect.objects.get_or_create(
        decision=decision,
        name=name,
        defaults={"workspace_id": decision.workspace_id, "summary": summary, "ticket": ticket},
    )

    def find(key: str, since: datetime) -> Values | None:
        result = look(key, since) if look else None
        return None if result is None else {"result": result}

    def send_unless_withdrawn(key: str) -> Values:
        check_not_withdrawn(decision.message)
        try:
            return {"result": send(key)}
        except Permanent as error:
            if isinstance(error, Obsolete) or (ticket and isinstance(error, NotFound)):
                Effect.objects.filter(pk=effect.pk).update(can_retry=False)
            raise

    write_once(
        effect,
        send=send_unless_withdrawn,
        look=find if look else None,
        repeatable=repeatable,
    )
    return effect


def check_not_withdrawn(message: Message) -> None:
    """Called just before a write. An event that is stored but not yet handled may withdraw it."""
    queued = Job.objects.filter(key=message.thread.key, state__in=Job.UNFINISHED)
    if errors := list(queued.exclude(arguments__has_key=HARMLESS).values_list("error", flat=True)):
        seconds = 1 if any(errors) else LOOK_AGAIN_SECONDS
        raise Retryable("I am still reading what was said after this.", retry_after=seconds)
    if message.is_withdrawn():
        raise Permanent(WITHDRAWN)


def give_up(decision: Decision, name: str, *, summary: str, error: str) -> None:
    """Record that something was not done, and that trying again would not help."""
    failed = {"state": State.FAILED, "summary": summary, "error": error, "can_retry": False}
    decision.workspace.effects.update_or_create(decision=decision, name=name, defaults=failed)


def write_once(
    write: OutsideWrite,
    *,
    send: Callable[[str], Values],
    look: Callable[[str, datetime], Values | None] | None,
    repeatable: bool,
) -> None:
    """Take a write to its end state. `send` and `look` give the fields to store with "done"."""
    key = str(write.key)
    if write.state == State.SENDING:
        found = look(key, write.sent_at or write.created_at) if look else None
        if found is not None:
            _move(write, State.DONE, error="", **found)
        elif not repeatable:
            _move(write, State.UNKNOWN, error=write.error or INTERRUPTED)
    if write.state not in (State.PENDING, State.SENDING):
        return
    state_before = write.state
    if not _move(write, State.SENDING, sent_at=write.sent_at or timezone.now()):
        raise Retryable("Another worker has taken this over.")
    try:
        values = send(key)
    except Retryable:
        _move(write, state_before)
        raise
    except Permanent as error:
        _move(write, State.FAILED, error=str(error))
    except OutcomeUnknown as error:
        if not (look or repeatable):
            _move(write, State.UNKNOWN, error=str(error))
            return
        _move(write, State.SENDING, error=str(error))
        raise Retryable(str(error)) from error
    else:
        _move(write, State.DONE, error="", **values)


def abandon(job: Job) -> None:
    """Close the effects that a job leaves open when it fails for good."""
    if job.message_id:
        effects = Effect.objects.filter(decision__message=job.message_id)
        if "position" in job.arguments:  # The message's other requests may be under way.
            effects = effects.filter(decision__position=job.arguments["position"])
        effects.filter(state=State.PENDING).update(state=State.FAILED, error=job.error)
        effects.filter(state=State.SENDING).update(state=State.UNKNOWN, error=job.error)


@transaction.atomic
def resolve_outcome(effect: Effect, *, happened: bool, actor: Person) -> bool:
    """Record what a person found an unknown outcome to be. False if someone already has."""
    state, error = (State.DONE, "") if happened else (State.FAILED, "It did not happen.")
    if effect.state != State.UNKNOWN or not _move(effect, state, error=error):
        return False
    audit.record(
        "effect.resolved",
        workspace=effect.workspace,
        actor=actor,
        decision=effect.decision,
        before={"state": State.UNKNOWN},
        after={"state": state},
    )
    outcome_resolved.send(Effect, effect=effect, happened=happened, actor=actor)
    return True


def _move(write: OutsideWrite, state: str, **values: Any) -> bool:
    unchanged = type(write)._default_manager.filter(pk=write.pk, state=write.state)
    if not unchanged.update(state=state, **values):
        write.refresh_from_db()
        return False
    for field, value in {"state": state, **values}.items():
        setattr(write, field, value)
    return True
