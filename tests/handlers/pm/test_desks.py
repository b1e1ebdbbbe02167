from routing.workspaces.trackers import add_sample
from tests.support.trackers import connect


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

    assert do("get_ticket", ticket="ENG-20").route == "clarify"
    assert "sample" not in chat.replies[-1]
