import pytest

from routing.services.sample import add_sample
from tests.fakes.clickup import FakeClickUp
from tests.support.operations import change, comment, is_, listed, show
from tests.support.trackers import AREAS, connect


def test_a_request_written_to_a_person_uses_their_key_and_not_its_authors(
    tracker, workspace, chat, ana, bo
):
    for person, user in ((ana, tracker.ana), (bo, tracker.bo)):
        workspace.identities.create(person=person, source=tracker.service, external_id=user.id)
        connect(tracker, workspace, user)
    tracker.calls.clear()

    chat.say("close ENG-1", by=ana, on_behalf_of=bo)

    assert workspace.approvals.get().consent_from == bo
    assert {call.headers["Authorization"] for call in tracker.calls} == {tracker.key_of(tracker.bo)}


def test_the_sample_steps_aside_for_a_real_tracker(tracker, workspace, chat, do):
    add_sample(workspace)

    assert do(show("ENG-20")).route == "clarify"
    assert "sample" not in chat.replies[-1]


def test_a_colleague_cannot_read_a_private_team_through_its_members_key(
    fake, workspace, chat, ana, bo
):
    fake.add_ticket("Leaked keys", team=fake.sec)
    workspace.identities.create(person=bo, source=fake.service, external_id=fake.bo.id)
    connect(fake, workspace, fake.bo, **{AREAS[fake.service]: "Security, Engineering"})

    for text in "show SEC-1", "search tickets for leaked", "show ENG-1":
        chat.say(text, by=ana, on_behalf_of=bo)
    assert "Login loops" in chat.replies[-1] and "Leaked keys" not in str(chat.replies)

    chat.say("show SEC-1", by=bo)
    assert "Leaked keys" in chat.replies[-1]


def test_a_key_with_nothing_ticked_is_not_used(fake, workspace, chat, ana):
    workspace.identities.create(person=ana, source=fake.service, external_id=fake.ana.id)
    connect(fake, workspace, fake.ana, **{AREAS[fake.service]: ""})
    fake.calls.clear()

    chat.say("show ENG-1")

    assert "tick the teams" in chat.replies[-1] and fake.calls == []


def test_a_tracker_named_after_a_ticket_is_never_swapped_for_another(tracker, chat, do):
    other = {"linear": "ClickUp", "clickup": "Linear"}[tracker.service]

    assert do(change(f"ENG-1 in {other}", "status", "done")).route == "clarify"
    assert do(change(f"ENG-1 in {tracker.service}", "status", "done")).outcome == "act"


def test_someone_matched_by_name_alone_is_confirmed(tracker, chat, do):
    assert do(change("ENG-2", "assignee", "me")).guard == "guessed"
    assert "nobody → Ana Ruiz" in chat.replies[-1]


def test_an_address_in_a_comment_still_works(tracker, do):
    address = "https://example.com/a_b?x=1&y=2#top"

    do(comment("ENG-1", f"See {address}."))

    expected = f"]({address})." if tracker.service == "linear" else f"See {address}."
    assert expected in tracker.tickets[0].comments[0].body


def test_a_search_can_name_its_tracker(tracker, chat, do):
    do(listed(is_("text", "pricing"), is_("team", tracker.service)))

    assert "Old pricing page" in chat.replies[-1]


def test_a_long_list_leaves_out_closed_tickets_and_says_so(tracker, chat, do):
    for number in range(30):
        tracker.add_ticket(f"Old {number}", status="Done")

    do(listed())

    assert chat.replies[-1].startswith("3 tickets in") and "(open)" in chat.replies[-1]


@pytest.mark.parametrize("fake", [FakeClickUp], indirect=True)
def test_replacing_several_assignees_is_confirmed(tracker, do):
    tracker.tickets[0].assignees = [tracker.ana, tracker.gus]

    assert do(change("ENG-1", "assignee", "Bo")).guard == "guessed"
