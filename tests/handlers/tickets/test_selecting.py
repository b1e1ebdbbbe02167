"""Tickets by description, number, range and exception."""

import pytest

from integrations.operations import Selection
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import similarity
from tests.support.operations import change, described, is_, listed, show


def chosen(do, wanted, **fields):
    decision = do(change(wanted, "label", "blocked"), **fields)
    return decision.outcome, [one.ticket for one in HandlerContext.of(decision).match.changes_shown]


@pytest.mark.usefixtures("sample")
class TestOnTheSample:
    @pytest.mark.parametrize(
        ("words", "key"),
        [
            ("the api docs one", "ENG-9"),
            ("the cert", "OPS-1"),
            ("the rounding bug", "ENG-4"),
            ("dark mode", "ENG-7"),
            ("the diacritics thing", "ENG-6"),
            ("the pasword reset ticket", "ENG-2"),
        ],
    )
    def test_a_clear_best_is_a_guess_for_one_tap(self, do, words, key):
        assert chosen(do, described(words)) == ("confirm", [key])

    def test_a_parent_is_found_from_its_child(self, do):
        assert chosen(do, {"child": "ENG-16"})[1] == ["ENG-15"]

    def test_words_alone_serve_until_the_sentence_model_is_there(self, do, monkeypatch):
        monkeypatch.setattr(similarity, "embedder", lambda: None)

        assert chosen(do, described("the cert")) == ("confirm", ["OPS-1"])

    def test_a_tie_is_a_question_whose_answer_may_be_a_description(self, do, chat, sample):
        assert do(change(described("the orders ticket"), "status", "done")).route == "clarify"
        assert sorted(label.split()[0] for label in chat.labels) == ["ENG-14", "ENG-5", "ENG-9"]

        chat.say("the csv one")

        assert "ENG-5 “Export orders as CSV”: status Todo → Done" in chat.replies[-1]

    def test_what_is_like_no_ticket_is_a_question(self, do, chat):
        assert chosen(do, described("the kubernetes upgrade")) == ("reply", [])
        assert "I found no ticket for “the kubernetes upgrade”" in chat.replies[-1]

    @pytest.mark.parametrize(
        ("wanted", "outcome", "keys"),
        [
            (described("the orders one", likely=["ENG-5", "ENG-1"]), "confirm", ["ENG-5"]),
            (described("the cert", likely=["ENG-5", "ENG-1"]), "confirm", ["OPS-1"]),
            (Selection(keys=["ENG-3 to ENG-5"]), "act", ["ENG-3", "ENG-4", "ENG-5"]),
            (Selection(keys=["ENG-19..22"]), "act", ["ENG-19", "ENG-20"]),
            (Selection(keys=["https://linear.app/a/issue/ENG-6/x"]), "confirm", ["ENG-6"]),
            (Selection(keys=["14"]), "act", ["ENG-14"]),
            (Selection(keys=["2"]), "confirm", ["ENG-2"]),  # There is an OPS-2 as well.
            (Selection(keys=["ENG-1", "ENG-2"], one=True), "reply", []),
            (
                Selection(
                    keys=["ENG-1", "ENG-2"], conditions=[is_("priority", "urgent")], one=True
                ),
                "act",
                ["ENG-1"],
            ),
            (
                Selection(keys=["ENG-2", "ENG-13", "OPS-1"], excluding=[described("the cert")]),
                "confirm",
                ["ENG-2", "ENG-13"],
            ),
            (
                Selection(
                    conditions=[is_("label", "docs")],
                    excluding=[Selection(conditions=[is_("assignee", "dara")])],
                ),
                "act",
                ["ENG-9"],
            ),
        ],
    )
    def test_what_a_selection_means(self, do, wanted, outcome, keys):
        assert chosen(do, wanted) == (outcome, keys)

    def test_an_exception_that_fits_nothing_is_a_question(self, do):
        wanted = Selection(keys=["ENG-2", "ENG-13"], excluding=[described("the banana one")])

        assert chosen(do, wanted) == ("reply", [])

    def test_a_bare_number_takes_the_prefix_that_the_thread_uses(self, do):
        do(show("OPS-1"))

        assert chosen(do, "2") == ("confirm", ["OPS-2"])

    def test_a_bare_number_is_a_guess_where_a_pull_request_could_have_it(self, do, workspace):
        workspace.repos.create(name="shop", url="https://github.com/acme/shop", github="acme/shop")

        assert chosen(do, "14") == ("confirm", ["ENG-14"])

    def test_a_version_in_the_thread_is_not_it(self, do, chat):
        do(show("ENG-4"))
        chat.say("only on iOS-17", addressed=False, handled=True)

        assert chosen(do, "") == ("act", ["ENG-4"])

    def test_a_ticket_that_is_only_talked_about_is_a_guess(self, do):
        text = "starting on the password reset rate limit now, flag it"

        assert chosen(do, "", text=text) == ("confirm", ["ENG-2"])

    def test_that_ticket_needs_fewer_words_in_common(self, do):
        text = "the replica is big enough now, flag that ticket"

        assert chosen(do, "", text=text) == ("confirm", ["OPS-2"])


def test_the_calls_do_not_grow_with_the_tracker(tracker, do, chat):
    def calls_among(count):
        for number in range(len(tracker.tickets), count):
            tracker.add_ticket(f"Export report {number % 50}")
        wanted = tracker.add_ticket(f"Invoices in {'Danish' if count < 5000 else 'Welsh'} break")
        tracker.calls.clear()
        assert chosen(do, described(f"the {wanted.title.split()[2]} invoice bug")) == (
            "confirm",
            [wanted.key],
        )
        do(listed(is_("text", "invoices")))
        assert wanted.key in chat.replies[-1]
        return len(tracker.calls)

    tracker.eng.labels.append("blocked")
    do(change("ENG-1", "label", "bug"))

    assert calls_among(1200) >= calls_among(5000)
