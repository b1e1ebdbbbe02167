"""Whichever call of a write loses its answer, finishing the write does nothing twice."""

from datetime import UTC, datetime
from itertools import count
from uuid import uuid4

import pytest

from integrations.errors import OutcomeUnknown, Retryable
from integrations.tracker import Draft, changed_fields
from tests.fakes.server import Fault
from tests.support.tracker_world import World

FIELDS = ("description", "labels", "cycle", "blocked_by", "related", "links")


@pytest.fixture
def world(fake, open_tracker):
    fake.add_planning()
    return World(open_tracker(fake))


def fail_call(fake, number, fault):
    calls = count()
    fake.choose_fault = lambda call: fault if next(calls) == number else None


def faults(fake):
    """A lost answer and a refusal, at each call in turn."""
    for number in range(40):
        for fault in (Fault(drop=True), fake.rate_limit()):
            yield number, fault
    pytest.fail("The write never ran out of calls to fail.")


def test_a_create_is_found_and_finished_or_was_never_made(fake, world):
    values = {field: world.value(field) for field in FIELDS}
    for number, fault in faults(fake):
        draft, key = Draft(team=world.team, title=str(uuid4()), **values), str(uuid4())
        since, finished = datetime.now(UTC), False
        fail_call(fake, number, fault)
        try:
            made, finished = world.tracker.create(draft, key=key), True
        except Retryable:
            made = world.tracker.create(draft, key=key)
        except OutcomeUnknown:
            made = world.tracker.find_created(draft, key=key, since=since)
        fail_call(fake, None, None)

        (stored,) = (one for one in fake.tickets if one.title == draft.title)
        ticket = world.tracker.get(made.id)
        assert draft.unmet(made) == draft.unmet(ticket) == []
        assert (len(stored.relations), len(ticket.links)) == (4, 1)
        if finished:
            break


def test_a_change_can_be_sent_again(fake, world):
    values = {field: world.value(field) for field in FIELDS}
    for number, fault in faults(fake):
        before, finished = world.create(cycle=world.current), False
        fail_call(fake, number, fault)
        try:
            after, finished = world.tracker.update(before, before.replace(**values)), True
        except (Retryable, OutcomeUnknown):
            after = world.tracker.update(before, before.replace(**values))
        fail_call(fake, None, None)

        ticket = world.tracker.get(before.id)
        assert changed_fields(ticket, after) == []
        assert (len(fake.tickets[-1].relations), len(ticket.links)) == (4, 1)
        if finished:
            break
