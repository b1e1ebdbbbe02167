"""What Linear and ClickUp do alike: areas, paging and failures."""

from uuid import uuid4

import pytest

from integrations.errors import BadCredentials, NotFound, OutcomeUnknown, Retryable
from integrations.tracker import Query
from tests.fakes.server import Answer, Fault


def test_nothing_outside_the_open_areas_is_seen(fake, open_tracker):
    fake.add_ticket("Leak in the roof")
    secret = fake.add_ticket("Leak of keys", team=fake.sec)
    assert open_tracker(fake, fake.sec).get(secret.key).title == "Leak of keys"
    tracker = open_tracker(fake)

    for listing in (tracker.select(Query(), limit=9), tracker.search("leak", limit=9)):
        assert [ticket.title for ticket in listing.tickets] == ["Leak in the roof"]
    assert tracker.select(Query().where("team", fake.sec.id), limit=9).tickets == ()
    assert [team.name for team in tracker.teams()] == ["Engineering", "Operations"]
    with pytest.raises(NotFound):
        tracker.get(secret.key)


def test_areas_say_which_are_private(fake, open_tracker):
    areas = {area.name: area.private for area in open_tracker(fake).areas()}

    assert areas == {"Engineering": False, "Operations": False, "Security": True}


def test_guests_are_marked(fake, open_tracker):
    assert [one.name for one in open_tracker(fake).members() if one.guest] == ["Gus Guest"]


def test_a_list_follows_its_pages(fake, open_tracker):
    for number in range(110):
        fake.add_ticket(f"Ticket {number}")

    listing = open_tracker(fake).select(Query(), limit=110)

    assert len({ticket.id for ticket in listing.tickets}) == 110
    assert (listing.cut, listing.partial) == (False, False)


def test_a_ticket_names_its_subtasks_and_shows_replies_to_comments(fake, open_tracker):
    parent = fake.add_ticket("Parent")
    fake.add_ticket("Child", parent=parent)
    question = fake.add_comment(parent, fake.ana, "Why?")
    fake.add_comment(parent, fake.bo, "Because.", parent=question)
    tracker = open_tracker(fake)

    ticket = tracker.get("ENG-1")

    assert [(one.key, one.title) for one in ticket.subtasks] == [("ENG-2", "Child")]
    assert [(one.author, one.body) for one in tracker.comments(ticket).newest] == [
        ("Ana Ruiz", "Why?"),
        ("Bo Berg", "Because."),
    ]


def test_a_comment_can_be_edited(fake, open_tracker):
    ticket, tracker, key = fake.add_ticket("One"), open_tracker(fake), str(uuid4())

    tracker.edit_comment(tracker.comment(ticket.id, "Waiting", key=key), "Approved", key=key)

    assert [one.body for one in tracker.comments(tracker.get("ENG-1")).newest] == ["Approved"]


def test_the_rate_limit_says_how_long_to_wait_even_for_a_write(fake, open_tracker):
    ticket, tracker = fake.add_ticket("One"), open_tracker(fake)
    fake.misbehave(fake.rate_limit())

    with pytest.raises(Retryable) as raised:
        tracker.comment(ticket.id, "Hello", key=str(uuid4()))

    assert 1 <= raised.value.retry_after <= 30


def test_a_revoked_key_is_told_from_a_mistyped_id(fake, open_tracker):
    tracker = open_tracker(fake)
    with pytest.raises(NotFound):
        tracker.get("ENG-404")

    fake.revoked.add(fake.key_of(fake.relay))

    with pytest.raises(BadCredentials):
        tracker.get("ENG-404")


@pytest.mark.parametrize(
    "fault", [Fault(drop=True), Fault(Answer("<h1>Bad gateway", 502)), Fault(Answer("<html>"))]
)
def test_without_a_clear_answer_a_read_may_be_retried_and_a_write_is_unknown(
    fake, open_tracker, fault
):
    ticket, tracker = fake.add_ticket("One"), open_tracker(fake)
    fake.misbehave(fault, times=2)

    with pytest.raises(Retryable):
        tracker.get("ENG-1")
    with pytest.raises(OutcomeUnknown):
        tracker.comment(ticket.id, "Hello", key=str(uuid4()))


def test_a_related_ticket_outside_the_open_areas_shows_neither_key_nor_title(fake, open_tracker):
    secret = fake.add_ticket("Leak of keys", team=fake.sec)
    fake.relate(secret, "blocks", fake.add_ticket("One", parent=secret))
    tracker = open_tracker(fake)

    ticket = tracker.get("ENG-1")
    listing = tracker.select(Query().where("blocked"), limit=9)

    assert ticket.parent.id == ticket.blocked_by[0].id == secret.id and listing.tickets
    for shown in (ticket.model_dump_json(), listing.model_dump_json()):
        assert "Leak" not in shown and "SEC-1" not in shown


def test_a_bulk_move_reads_the_new_teams_names_once(fake, open_tracker):
    tracker = open_tracker(fake)
    first, second = (tracker.get(fake.add_ticket("One", labels=["bug"]).id) for _ in range(2))
    ops = tracker.teams()[1]
    tracker.prepare(first, first.replace(team=ops))
    fake.calls.clear()

    assert tracker.prepare(second, second.replace(team=ops)).status.name == "Queued"
    assert fake.calls == []


def test_text_that_cannot_be_stored_is_replaced_as_it_is_read(fake, open_tracker):
    stored = fake.add_ticket("Half \ud83d of \0 🚀", description="\udc00")
    fake.add_comment(stored, fake.ana, "*" * 3000 + "\ud83d" + "*" * 3000)
    tracker = open_tracker(fake)

    ticket = tracker.get("ENG-1")

    assert (ticket.title, ticket.description) == ("Half � of � 🚀", "�")
    assert tracker.select(Query(), limit=9).tickets[0].title == ticket.title
    assert "�" in tracker.comments(ticket).newest[0].body
