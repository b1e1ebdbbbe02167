"""Filters mean the same on every tracker, whatever part of them the service applies."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError

from integrations.tracker import CLOSED, EDITABLE, OPEN, Filter, Priority, Query
from tests.support.tracker_world import DUE, LINK

DAY = timedelta(1)


def only(field, *values, test="is"):
    return Filter(field=field, test=test, values=values)


@pytest.fixture
def cases(world):
    """Each filter, with the letters of the tickets that fit it."""
    a = world.create(
        "Kettle A", description="The café is cold.", assignees=(world.ana,), priority=Priority.HIGH,
        due=DUE, labels=(world.bug,), estimate=5, cycle=world.current, links=(LINK,),
    )  # fmt: skip
    b = world.create(
        "Kettle B", status=world.statuses["Done"], assignees=(world.bo,), priority=Priority.LOW,
        due=DUE + DAY, labels=(world.bug, world.feature), estimate=0, cycle=world.last,
    )  # fmt: skip
    world.create("Kettle C", project=world.checkout, blocked_by=(a.ref,), priority=Priority.URGENT)
    world.create("Kettle D", team=world.ops, blocked_by=(b.ref,), related=(a.ref,))
    duplicate = {} if "duplicate_of" in world.tracker.lacks(world.team) else {"duplicate_of": a.ref}
    world.create("Kettle E", parent=a.ref, status=world.statuses["Duplicate"], **duplicate)
    world.change(world.create("Kettle F"), archived=True)
    c = world.tracker.get(a.id).blocks[0]
    soon, lately = (datetime.now(UTC) + timedelta(minutes=minutes) for minutes in (30, -30))
    return [
        (only("id", a.id, b.id), "AB"),
        (only("id"), ""),
        (only("title", "Kettle D"), "D"),
        (only("description", test="empty"), "BCDE"),
        (only("team", world.ops.id), "D"),
        (only("status", "Done", "Duplicate"), "BE"),
        (only("stage", *OPEN), "ACD"),
        (only("stage", *CLOSED), "BE"),
        (only("stage", "canceled"), "E"),
        (only("assignees", world.ana.id), "A"),
        (only("assignees", world.ana.id, world.bo.id), "AB"),
        (only("assignees", test="empty"), "CDE"),
        (only("priority", "low", "none"), "BDE"),
        (only("priority", test="empty"), "DE"),
        (only("priority", "high", test="at_least"), "AC"),
        (only("priority", "high", test="below"), "BDE"),
        (only("due", DUE), "A"),
        (only("due", DUE, test="at_most"), "A"),
        (only("due", DUE, test="above"), "B"),
        (only("due", DUE, DUE + DAY, test="between"), "AB"),
        (only("due", test="empty"), "CDE"),
        (only("labels", "feature"), "B"),
        (only("labels", "feature", "bug"), "AB"),
        (only("labels", test="empty"), "CDE"),
        (only("estimate", 0), "B"),
        (only("estimate", 5, test="at_least"), "A"),
        (only("estimate", 5, test="below"), "B"),
        (only("estimate", test="empty"), "CDE"),
        (only("cycle", world.current.id), "A"),
        (only("cycle", world.current.id, world.last.id), "AB"),
        (only("cycle", test="empty"), "CDE"),
        (only("project", world.checkout.id), "C"),
        (only("parent", a.id), "E"),
        (only("parent", test="empty"), "ABCD"),
        (only("blocked"), "C"),  # D's blocker is done.
        (only("blocking"), "A"),
        (only("blocked_by", a.id, b.id), "CD"),
        (only("blocked_by", test="empty"), "ABE"),
        (only("blocks", c.id), "A"),
        (only("related", a.id), "D"),
        (only("related", test="empty"), "BCE"),
        (only("duplicate_of", a.id), "E" if duplicate else ""),
        (only("links", LINK), "A"),
        (only("links", test="empty"), "BCDE"),
        (only("text", "COLD cafe"), "A"),
        (only("text", "cafe\u0301", "nothing"), "A"),
        (only("text", "cafe warm"), ""),
        (only("created", lately, soon, test="between"), "ABCDE"),
        (only("updated", lately, test="below"), ""),
        (only("updated", lately, test="at_least"), "ABCDE"),
        (only("closed", lately, soon, test="between"), "BE"),
        (only("closed", test="empty"), "ACD"),
    ]


def letters(world, *filters):
    return {title[-1] for title in world.select(Query(filters=filters))}


def test_each_filter_its_negation_and_any_mix_give_the_right_tickets(world, cases):
    assert {one.field for one, _ in cases} >= set(EDITABLE) - {"archived"}
    expected = [(one, set(fitting)) for one, fitting in cases]
    expected += [
        (one.model_copy(update={"negated": True}), set("ABCDE") - fitting)
        for one, fitting in expected
    ]
    for one, fitting in expected:
        assert letters(world, one) == fitting, one

    chance = random.Random(14)
    for _ in range(60):
        filters, fitting = zip(*chance.sample(expected, chance.choice([2, 3])), strict=True)
        assert letters(world, *filters) == set.intersection(*fitting), filters

    stored = Query(filters=tuple(one for one, _ in expected))
    assert Query.model_validate(stored.model_dump(mode="json")) == stored


@pytest.mark.parametrize(
    "fields",
    [
        {"field": "colour"},
        {"field": "due", "values": ("someday",)},
        {"field": "due", "test": "between", "values": (DUE,)},
        {"field": "labels", "test": "at_least", "values": ("bug",)},
        {"field": "estimate", "values": ("nan",)},
    ],
)
def test_a_filter_that_means_nothing_is_refused(fields):
    with pytest.raises(ValidationError):
        Filter(**fields)


def test_candidates_hold_any_of_the_words_and_come_likeliest_first(world):
    world.create("Kettle whistle is too loud")
    world.create("Tea is cold", description="The crème in the kettle burns.")
    world.create("Kettle burns the Crème brûlée")
    world.change(world.create("Whistle is missing"), status=world.statuses["Done"])

    def titles(text, *query):
        return [one.title for one in world.tracker.candidates(text, *query, limit=9).tickets]

    assert titles("burning creme kettles thing") == [
        "Kettle burns the Crème brûlée",
        "Tea is cold",
        "Kettle whistle is too loud",
    ]
    assert titles("whistles", Query().where("stage", *CLOSED)) == ["Whistle is missing"]
    assert titles("histle") == titles("?!") == []
