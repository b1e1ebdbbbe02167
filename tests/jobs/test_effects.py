from contextlib import suppress
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from integrations.errors import OutcomeUnknown, Permanent, Retryable
from routing.jobs import effects
from tests.support.worker import Crash

# What can become of one attempt: does the write arrive, and what does Relay see?
ATTEMPTS = [
    (False, Retryable("Busy.")),
    (False, OutcomeUnknown("No answer.")),
    (True, OutcomeUnknown("No answer.")),
    (False, Crash()),
    (True, Crash()),
    (False, Permanent("No.")),
]


@pytest.fixture
def decision(chat):
    return chat.say("thanks", understood={"intent": "chit_chat"})


def perform(decision, attempts, *, can_look, repeatable=False):
    arrived, left, name = [], list(attempts), uuid4().hex

    def send(key):
        arrives, error = left.pop(0) if left else (True, None)
        arrived.extend([key] * arrives)
        if error:
            raise error
        return {"id": key}

    def look(key, since):
        return {"id": key} if key in arrived else None

    for _ in range(len(attempts) + 2):
        with suppress(Retryable, Crash):
            effect = effects.perform(
                decision,
                name,
                summary="",
                send=send,
                look=look if can_look else None,
                repeatable=repeatable,
            )
    return effect, arrived


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(attempts=st.lists(st.sampled_from(ATTEMPTS), max_size=4), way=st.integers(0, 2))
def test_no_run_of_faults_doubles_a_write_or_misreports_it(decision, attempts, way):
    effect, arrived = perform(decision, attempts, can_look=way > 0, repeatable=way == 2)
    assert len(arrived) in {"done": [1], "failed": [0], "unknown": [0, 1]}[effect.state]
    if way == 2:
        assert effect.state != "unknown"


def test_a_write_that_is_found_afterwards_is_done(decision):
    effect, arrived = perform(decision, [(True, Crash())], can_look=True)
    assert (effect.state, effect.result) == ("done", {"id": arrived[0]})


def test_a_write_that_is_not_found_is_unknown_until_a_person_resolves_it(decision, bo):
    effect, arrived = perform(decision, [(False, OutcomeUnknown("No answer."))], can_look=True)
    assert (effect.state, arrived) == ("unknown", [])
    assert effects.resolve_outcome(effect, happened=False, actor=bo)
    assert not effects.resolve_outcome(effect, happened=True, actor=bo)
    assert effect.state == "failed"
    assert decision.audit_events.get().actor == bo


def test_a_write_waits_for_an_event_of_its_thread_that_a_rate_limit_has_put_off(
    chat, enqueue, worker
):
    def limited(job):
        raise Retryable("Slow down.", retry_after=60)

    message = chat.say("help").message
    effects.check_not_withdrawn(message)
    enqueue(limited, key=message.thread.key)
    worker.drain()
    with pytest.raises(Retryable, match="still reading"):
        effects.check_not_withdrawn(message)
