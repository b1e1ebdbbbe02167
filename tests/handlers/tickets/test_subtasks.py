import pytest

from routing.handlers.tickets import subtasks
from routing.models import Approval


@pytest.fixture
def child(tracker):
    return tracker.add_ticket("Child", parent=tracker.tickets[0])


@pytest.mark.parametrize("request_", ["delete ENG-1", "close ENG-1 and delete it"])
def test_a_delete_names_subtasks_at_every_depth(tracker, child, chat, bo, request_):
    grandchild = tracker.add_ticket("Grandchild", parent=child)

    chat.say(request_)
    assert "2 subtasks: ENG-4 “Child”, ENG-5 “Grandchild”" in chat.replies[-1]

    chat.tap("Approve", by=bo)
    assert grandchild.deleted


def test_a_subtask_added_deep_down_while_it_waited_calls_for_a_new_yes(tracker, child, chat, bo):
    chat.say("delete ENG-1")
    tracker.add_ticket("Grandchild", parent=child)

    chat.tap("Approve", by=bo)

    assert (tracker.writes, chat.labels[0]) == ([], "Approve")
    assert "Grandchild" in chat.replies[-1]


def test_a_subtask_in_a_closed_team_is_neither_shown_nor_deleted(tracker, child, chat, bo):
    chat.say("delete ENG-1")
    tracker.add_ticket("Exploit", parent=child, team=tracker.sec)

    chat.tap("Approve", by=bo)
    chat.say("show ENG-4")
    chat.say("delete ENG-4")

    assert (tracker.writes, Approval.objects.count()) == ([], 1)
    assert "a subtask that is not open to me" in chat.replies[-1]
    assert not any("Exploit" in reply or "SEC-1" in reply for reply in chat.replies)


def test_too_many_subtasks_are_refused(tracker, child, chat, monkeypatch):
    monkeypatch.setattr(subtasks, "MAX_SUBTASKS", 1)
    tracker.add_ticket("Grandchild", parent=child)

    assert chat.say("delete ENG-1").route == "clarify"
    assert "more than 1 subtasks" in chat.replies[-1]
