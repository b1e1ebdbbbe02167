"""Replies, approvals and Undo, on the sample tracker."""

import pytest

from routing.handlers.context import HandlerContext
from routing.handlers.tickets import briefs, reading
from routing.models import Approval, Decision
from routing.understand.old_operations import TicketFilter

pytestmark = pytest.mark.usefixtures("sample")

CLOSE = {"kind": "set_status", "ticket": "ENG-4", "status": "done"}


def test_a_reply_shows_before_and_after_with_a_link_and_says_it_is_a_sample(chat, do, settings):
    settings.RELAY_URL = "https://relay.test"

    do(CLOSE)

    (reply,) = chat.replies
    assert reply.startswith("[ENG-4](https://relay.test/w/acme/tickets/#ENG-4) “Checkout total")
    assert "status In Progress → Done" in reply
    assert "sample tracker" in reply


def test_a_change_that_changes_nothing_says_so_and_has_no_undo(chat, do):
    do(CLOSE | {"ticket": "ENG-18"})

    assert "status is already Done" in chat.replies[-1]
    assert chat.labels == []


@pytest.mark.parametrize(
    "operation",
    [
        CLOSE,
        {"kind": "set_assignee", "assignee": ""},
        {"kind": "set_priority", "priority": "p0"},
        {"kind": "set_due_date", "due": ""},
        {"kind": "set_title", "title": "Rounding"},
        {"kind": "add_label", "label": "blocked"},
        {"kind": "remove_label", "label": "backend"},
        {"kind": "archive_ticket"},
    ],
)
def test_undo_goes_through_the_router_and_restores_the_ticket(chat, do, sample, operation):
    original = sample("ENG-4")
    do(operation | {"ticket": "ENG-4"})
    assert sample("ENG-4") != original

    chat.tap("Undo")

    assert sample("ENG-4") == original
    assert [decision.route for decision in Decision.objects.all()] == ["pm_do", "pm_do"]
    assert [card.buttons for card in chat.cards] == [[], []]


def test_what_was_so_already_is_not_counted_as_a_change(chat, do):
    do(CLOSE, CLOSE | {"ticket": "ENG-18"})

    assert chat.replies[-1].startswith("Made 1 change:")


def test_undo_can_be_typed_and_says_what_stays(chat, do, sample):
    do(CLOSE, {"kind": "comment", "body": "Fixed"})

    chat.say("@Relay undo that")

    assert sample("ENG-4").status.name == "In Progress"
    assert "I can't undo this:\n\n- Commented on ENG-4" in chat.replies[-1]


def test_a_typed_undo_never_reaches_an_older_change_or_someone_elses(chat, do, sample, bo):
    do(CLOSE)
    chat.say("undo", by=bo)
    do("comment", ticket="ENG-5", body="Hello")
    chat.say("undo")

    assert sample("ENG-4").status.name == "Done"
    assert sum("there is none" in reply for reply in chat.replies) == 2


def test_only_the_author_can_undo(chat, do, sample, bo):
    do(CLOSE)

    assert chat.tap("Undo", by=bo) == "Only Ana can undo that."
    assert sample("ENG-4").status.name == "Done"


def test_undo_keeps_labels_that_were_added_since(chat, do, sample):
    do("add_label", ticket="ENG-5", label="blocked")
    do({"kind": "add_label", "ticket": "ENG-5", "label": "docs"})
    chat.cards[-1].delete()

    chat.tap("Undo")

    assert [label.name for label in sample("ENG-5").labels] == ["feature", "docs"]


def test_undoing_a_create_is_a_delete_that_waits(chat, do, sample, bo):
    do({"kind": "create_ticket", "title": "Oops"}, CLOSE | {"ticket": "it"})

    chat.tap("Undo")
    assert (Decision.objects.last().route, sample("ENG-21").title) == ("pm_write", "Oops")

    chat.tap("Approve", by=bo)
    assert sample("ENG-21") is None


def test_a_delete_names_the_subtasks_that_go_with_it(chat, do, sample, bo):
    do({"kind": "delete_ticket", "ticket": "ENG-15"}, {"kind": "delete_ticket", "ticket": "ENG-16"})
    assert "with its 2 subtasks: ENG-16 “Write the receipt's wording”" in chat.replies[-1]

    chat.tap("Approve", by=bo)

    assert [sample(key) for key in ("ENG-15", "ENG-16", "ENG-17")] == [None] * 3
    assert chat.replies[-1].startswith("Made 2 changes:")


def test_a_ticket_that_changed_while_its_delete_waited_is_asked_about_again(chat, do, sample, bo):
    waiting = do("delete_ticket", ticket="ENG-3")
    do("set_status", ticket="ENG-3", status="in progress")

    chat.tap("Approve", by=bo)

    assert sample("ENG-3")
    assert "status Backlog → In Progress" in chat.replies[-2]
    assert [one.state for one in waiting.approvals.order_by("pk")] == ["approved", "pending"]

    chat.tap("Approve", by=bo)

    assert sample("ENG-3") is None


def test_a_change_that_does_not_matter_asks_nothing(chat, do, sample, bo):
    do("delete_ticket", ticket="ENG-3")
    do("add_label", ticket="ENG-3", label="docs")

    chat.tap("Approve", by=bo)

    assert (sample("ENG-3"), Approval.objects.count()) == (None, 1)


def test_a_ticket_that_has_left_the_filter_is_asked_about_again(chat, do, sample, bo):
    do("archive_ticket", ticket={"status": "open"})
    do("set_status", ticket="ENG-5", status="done")

    chat.tap("Approve", by=bo)

    assert not sample("ENG-1").archived
    assert chat.labels[0] == "Approve"


def test_a_title_stays_text(chat, do):
    do("create_ticket", title="[click](https://evil.test) **now**")

    assert r"\[click\](https://evil.test) \*\*now\*\*" in chat.replies[-1]


def test_a_ticket_with_no_title_and_no_thread_asks_for_one(chat, do, sample):
    assert do({"kind": "create_ticket"}).route == "clarify"

    chat.say("Kettle leaks")

    assert sample("ENG-21").title == "Kettle leaks"


def test_other_handlers_can_list_tickets_and_are_given_the_question_for_a_bad_name(do):
    context = HandlerContext.of(do("get_ticket", ticket="ENG-1"))

    assert reading.listed(context, TicketFilter(due="overdue")).startswith("2 tickets")
    assert "Which label" in reading.listed(context, TicketFilter(label="zork"))


def test_a_brief_is_filed_once(do, sample):
    context = HandlerContext.of(do("get_ticket", ticket="ENG-1"))

    summaries = {briefs.file(context, title="Brief", body="Steps").summary for _ in range(2)}

    assert briefs.where(context) == "Engineering in the sample tracker"
    assert [summary[:14] for summary in summaries] == ["Created ENG-21"]
    assert sample("ENG-22") is None
