"""Names as people type them, on the sample tracker."""

from datetime import UTC, date, datetime

import pytest

from routing.handlers.tickets.steps import MAX_STEPS
from routing.models import Effect
from routing.pipeline import dry_run
from tests.support.operations import change, create, is_, listed, show

pytestmark = pytest.mark.usefixtures("sample")


@pytest.mark.parametrize("typed", ["eng-12", "ENG 12", "eng12", "#ENG-12", "“ENG–12”", "`ENG-12`."])
def test_a_key_is_found_however_it_is_typed(do, typed):
    assert do(show(typed)).ticket == "ENG-12"


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("closed", "Done"),
        ("IN-PROGRESS", "In Progress"),
        ("started", "In Progress"),
        ("review", "In Review"),
        ("won’t fix", "Canceled"),
        ("to do", "Todo"),
    ],
)
def test_a_status_is_found_by_what_it_means(do, sample, words, status):
    do(change("ENG-3", "status", words))

    assert sample("ENG-3").status.name == status


def test_reopening_leaves_a_ticket_that_is_under_way_where_it_is(do, sample):
    for key in ("ENG-18", "ENG-8"):
        do(change(key, "status", "open"))

    assert [sample(key).status.name for key in ("ENG-18", "ENG-8")] == ["Todo", "In Review"]


def test_a_name_that_fits_two_people_is_asked_about_and_the_answer_goes_on(
    chat, do, sample, workspace
):
    for name in ("Zoë Adler", "Zoe Brandt"):
        workspace.people.create(name=name)

    assert do(change("ENG-3", "assignee", "zoe")).route == "clarify"
    assert (chat.labels, sample("ENG-3").assignees) == (["Zoë Adler", "Zoe Brandt"], ())

    chat.say("Brandt")

    assert [one.name for one in sample("ENG-3").assignees] == ["Zoe Brandt"]


def test_a_first_name_is_asked_about_even_when_it_is_someones_whole_name(chat, do, workspace):
    workspace.people.create(name="Bo Lindqvist")

    do(change("ENG-3", "assignee", "Bo"))

    assert chat.labels == ["Bo", "Bo Lindqvist"]


def test_a_misspelt_name_is_a_guess_for_one_tap(chat, do):
    assert do(change("ENG-3", "label", "secruity")).guard == "guessed"
    assert "→ chore, frontend, security" in chat.replies[-1]


def test_an_unknown_label_is_not_created_and_the_nearest_is_offered_first(chat, do, sample):
    do(change("ENG-3", "label", "insecurities"))
    assert chat.labels[0] == "security"

    chat.tap("security")

    assert [label.name for label in sample("ENG-3").labels] == ["chore", "frontend", "security"]


def test_one_unclear_operation_holds_back_the_request_and_shows_what_is_clear(chat, do):
    decision = do(change("ENG-1", "status", "done"), change("ENG-99", "status", "done"))

    assert (decision.route, Effect.objects.count()) == ("clarify", 0)
    assert "status In Progress → Done" in chat.replies[-1]
    assert chat.replies[-1].endswith("Which ticket do you mean?")


@pytest.mark.parametrize(("zone", "day"), [("America/Los_Angeles", 8), ("Asia/Tokyo", 15)])
def test_friday_is_read_in_the_authors_time_zone(chat, ana, sample, zone, day):
    ana.time_zone = zone
    ana.save()
    operation = change("ENG-3", "due", "friday")

    chat.say(
        "ENG-3 is due friday",
        understood={"intent": "pm_action", "operations": [operation]},
        sent_at=datetime(2027, 1, 8, 20, tzinfo=UTC),
    )

    assert sample("ENG-3").due == date(2027, 1, day)


def test_it_is_the_ticket_just_shown_and_not_one_of_its_subtasks(do):
    do(show("ENG-15"))

    assert do(change("", "priority", "high")).ticket == "ENG-15"


def test_it_is_asked_about_after_a_list(chat, do):
    do(show("ENG-3"))
    do(listed(is_("label", "docs")))

    assert do(change("", "status", "done")).route == "clarify"
    assert chat.labels == ["ENG-9", "ENG-16"]


def test_it_is_the_ticket_that_the_same_request_creates(do, sample):
    do(
        create("Kettle", assignee="me", label="Bugs"),
        change("", "status", "in progress"),
    )

    ticket = sample("ENG-21")
    assert (ticket.status.name, ticket.assignees[0].name) == ("In Progress", "Ana")
    assert do(show("")).ticket == "ENG-21"


def test_a_ticket_found_by_words_is_confirmed_before_it_is_changed(do):
    decision = do(change("the checkout bug", "status", "done"))

    assert (decision.ticket, decision.outcome) == ("ENG-4", "confirm")


def test_a_filter_changes_exactly_the_tickets_that_fit(do):
    wanted = {"assignee": "me", "status": "open", "label": "bugs"}

    decision = do(change(wanted, "status", "In Review"))

    assert {effect.ticket for effect in decision.effects.all()} == {"ENG-1", "ENG-6", "ENG-12"}


def test_a_change_over_a_filter_leaves_closed_tickets_alone(do, sample):
    do(change("ENG-6", "status", "done"))

    do(change({"assignee": "me", "label": "bugs"}, "status", "In Review"))

    assert [sample(key).status.name for key in ("ENG-1", "ENG-6")] == ["In Review", "Done"]


def test_a_filter_counts_only_the_tickets_that_would_change(chat, do):
    urgent = change({"assignee": "me"}, "priority", "urgent")

    assert {effect.ticket for effect in do(urgent).effects.all()} == {"ENG-6", "ENG-12"}
    assert not do(urgent).effects.exists()
    assert "like that already" in chat.replies[-1]


def test_a_filter_cannot_restore(chat, do):
    do(change({"assignee": "me"}, "archived", mode="clear"))

    assert "can't list archived tickets" in chat.replies[-1]


def test_closing_a_canceled_ticket_does_not_call_it_done(do, sample):
    do(change("ENG-20", "status", "closed"))

    assert sample("ENG-20").status.name == "Canceled"


def test_taking_someone_off_takes_nobody_else_off(chat, do, sample):
    for key in "ENG-1", "ENG-4":
        do(change(key, "assignee", "me", "remove"))

    assert [len(sample(key).assignees) for key in ("ENG-1", "ENG-4")] == [0, 1]
    assert "ENG-4 is not assigned to Ana" in chat.replies[-1]


def test_nobody_answers_the_question_who(chat, do, sample):
    do(change("ENG-4", "assignee", "Zed"))

    chat.say("nobody")

    assert sample("ENG-4").assignees == ()


def test_one_answer_serves_every_ticket_of_the_request(chat, do):
    do(change(["ENG-9", "ENG-16"], "priority", "extreme"))

    decision = chat.say("urgent")

    assert {effect.ticket for effect in decision.effects.all()} == {"ENG-9", "ENG-16"}


def test_it_with_no_ticket_is_a_question(do):
    assert do(change("", "archived")).route == "clarify"


def test_a_filter_is_fixed_before_it_waits(chat, do, sample, bo):
    assert do(change({"status": "open"}, "label", "blocked")).guard == "bulk"
    do(create("Filed while it waited"))

    chat.tap("Approve", by=bo)

    assert "blocked" in [label.name for label in sample("ENG-7").labels]
    assert sample("ENG-21").labels == ()


def test_more_than_the_limit_is_refused_whole(chat, do):
    many = [show("ENG-1")] * (MAX_STEPS + 1)

    for operations in (
        many,
        [change({"status": "open"}, "label", one) for one in ("blocked", "docs", "chore", "bug")],
    ):
        assert do(*operations).route == "clarify"
        assert "at most 50" in chat.replies[-1]
    assert not Effect.objects.exists()


def test_a_dry_run_finds_it_in_the_thread_and_changes_nothing(workspace, sample):
    thread = [{"author": "Zed", "text": "show ENG-4"}, {"author": "Relay", "text": "ENG-4: open"}]
    line = dry_run.Line(text="@Relay assign it to me", author="Zed", thread=thread)

    assert dry_run.route(workspace, line)["outcome"] == "act"
    assert sample("ENG-4").assignees[0].name == "Chen"
