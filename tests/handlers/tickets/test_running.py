"""Replies, approvals and Undo, on the sample tracker."""

import pytest

from routing.handlers.context import HandlerContext
from routing.handlers.tickets import briefs
from routing.models import Approval, Decision
from tests.support.operations import change, comment, create, delete, show

pytestmark = pytest.mark.usefixtures("sample")

CLOSE = change("ENG-4", "status", "done")


def test_a_reply_shows_before_and_after_with_a_link_and_says_it_is_a_sample(chat, do, settings):
    settings.RELAY_URL = "https://relay.test"

    do(CLOSE)

    (reply,) = chat.replies
    assert reply.startswith("[ENG-4](https://relay.test/w/acme/tickets/#ENG-4) “Checkout total")
    assert "status In Progress → Done" in reply
    assert "sample tracker" in reply


def test_a_change_that_changes_nothing_says_so_and_has_no_undo(chat, do):
    do(change("ENG-18", "status", "done"))

    assert "status is already Done" in chat.replies[-1]
    assert chat.labels == []


def test_undo_goes_through_the_router_and_is_offered_once(chat, do, sample):
    do(CLOSE)

    chat.tap("Undo")

    assert sample("ENG-4").status.name == "In Progress"
    assert [decision.route for decision in Decision.objects.all()] == ["pm_do", "pm_do"]
    assert [card.buttons for card in chat.cards] == [[], []]


def test_what_was_so_already_is_not_counted_as_a_change(chat, do):
    do(CLOSE, change("ENG-18", "status", "done"))

    assert chat.replies[-1].startswith("Made 1 change:")


def test_undo_can_be_typed_and_says_what_stays(chat, do, sample):
    do(CLOSE, comment("", "Fixed"))

    chat.say("@Relay undo that")

    assert sample("ENG-4").status.name == "In Progress"
    assert "I can't undo this:\n\n- Commented on ENG-4" in chat.replies[-1]


def test_a_typed_undo_never_reaches_an_older_change_or_someone_elses(chat, do, sample, bo):
    do(CLOSE)
    chat.say("undo", by=bo)
    do(comment("ENG-5", "Hello"))
    chat.say("undo")

    assert sample("ENG-4").status.name == "Done"
    assert sum("there is none" in reply for reply in chat.replies) == 2


def test_only_the_author_can_undo(chat, do, sample, bo):
    do(CLOSE)

    assert chat.tap("Undo", by=bo) == "Only Ana can undo that."
    assert sample("ENG-4").status.name == "Done"


def test_undo_keeps_labels_that_were_added_since(chat, do, sample):
    do(change("ENG-5", "label", "blocked"))
    do(change("ENG-5", "label", "docs"))
    chat.cards[-1].delete()

    chat.tap("Undo")

    assert [label.name for label in sample("ENG-5").labels] == ["feature", "docs"]


def test_undoing_a_create_is_a_delete_that_waits(chat, do, sample, bo):
    do(create("Oops"), change("", "status", "done"))

    chat.tap("Undo")
    assert (Decision.objects.last().route, sample("ENG-21").title) == ("pm_write", "Oops")

    chat.tap("Approve", by=bo)
    assert sample("ENG-21") is None


def test_a_delete_names_the_subtasks_that_go_with_it(chat, do, sample, bo):
    do(delete("ENG-15"), delete("ENG-16"))
    assert "with its 2 subtasks: ENG-16 “Write the receipt's wording”" in chat.replies[-1]

    chat.tap("Approve", by=bo)

    assert [sample(key) for key in ("ENG-15", "ENG-16", "ENG-17")] == [None] * 3
    assert chat.replies[-1].startswith("Made 2 changes:")


def test_a_ticket_that_changed_while_its_delete_waited_is_asked_about_again(chat, do, sample, bo):
    waiting = do(delete("ENG-3"))
    do(change("ENG-3", "status", "in progress"))

    chat.tap("Approve", by=bo)

    assert sample("ENG-3")
    assert "status Backlog → In Progress" in chat.replies[-2]
    assert [one.state for one in waiting.approvals.order_by("pk")] == ["approved", "pending"]

    chat.tap("Approve", by=bo)

    assert sample("ENG-3") is None


def test_a_change_that_does_not_matter_asks_nothing(chat, do, sample, bo):
    do(delete("ENG-3"))
    do(change("ENG-3", "label", "docs"))

    chat.tap("Approve", by=bo)

    assert (sample("ENG-3"), Approval.objects.count()) == (None, 1)


def test_a_ticket_that_has_left_the_filter_is_asked_about_again(chat, do, sample, bo):
    do(change({"status": "open"}, "archived"))
    do(change("ENG-5", "status", "done"))

    chat.tap("Approve", by=bo)

    assert not sample("ENG-1").archived
    assert chat.labels[0] == "Approve"


def test_a_title_stays_text(chat, do):
    do(create("[click](https://evil.test) **now**"))

    assert r"\[click\](https://evil.test) \*\*now\*\*" in chat.replies[-1]


def test_a_ticket_with_no_title_and_no_thread_asks_for_one(chat, do, sample):
    assert do(create()).route == "clarify"

    chat.say("Kettle leaks")

    assert sample("ENG-21").title == "Kettle leaks"


def test_a_brief_is_filed_once(do, sample):
    context = HandlerContext.of(do(show("ENG-1")))

    summaries = {briefs.file(context, title="Brief", body="Steps").summary for _ in range(2)}

    assert briefs.where(context) == "Engineering in the sample tracker"
    assert [summary[:14] for summary in summaries] == ["Created ENG-21"]
    assert sample("ENG-22") is None
