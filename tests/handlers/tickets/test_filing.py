"""New tickets, from Slack's events to the tracker."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from integrations import operations as op
from routing import understand
from routing.handlers.tickets import markup, titles
from routing.handlers.tickets.evidence import Evidence
from routing.understand.types import Understanding
from tests.fakes.claude import refuses
from tests.fakes.slack import ANA, BEN, CY, OTHER_BOT, PRIVATE
from tests.support.operations import change, comment, create, tickets
from tests.support.repos import Origin

TRACE = "Traceback (most recent call last):\n  File \"pay.py\", line 9\nKeyError: 'currency_code'"


@pytest.fixture
def ask(slack, monkeypatch):
    """Says something that is understood as these operations, and gives Relay's last reply."""

    def ask(*operations, text="@Relay file a ticket for this", **options):
        request = {"intent": "pm_action", "confidence": 1, "stated": True, "operations": operations}
        found = Understanding(model="test", requests=[request])
        with monkeypatch.context() as patch:
            patch.setattr(understand, "read", lambda *_, **__: found)
            slack.say(text, **options)
        return slack.posts[-1]

    return ask


@pytest.mark.parametrize(
    ("said", "title"),
    [
        (
            ["ugh, again", "coupons fail on the last step", "happy to fix it tmrw"],
            "Coupons fail on the last step",
        ),
        (["*:rotating_light: Login latency is over 2 s*"], "Login latency is over 2 s"),
        (
            ["Bug report\nWhat happened: The map stays blank in Firefox\nSteps: open a store"],
            "The map stays blank in Firefox",
        ),
        (
            ["hey all, a customer says that gift_cards.py rejects zeros. anyone seen it?"],
            "gift_cards.py rejects zeros",
        ),
        ([f"```\n{TRACE}\n```"], "KeyError: 'currency_code'"),
        (["lol", "+1"], ""),
    ],
)
def test_the_title_is_the_sentence_that_states_the_problem(said, title):
    assert titles.best([Evidence("Bo", text, text) for text in said]) == title


def test_a_long_sentence_gives_a_title_for_each_thing_that_it_lists():
    things = ["The coupon field rejects lower case and spaces", "The cart forgets its sort order"]
    text = f"Two things came up in this morning's testing: {things[0]}, and {things[1]}"

    assert titles.several([Evidence("Bo", text, text)], 2) == things


def test_a_problem_that_runs_into_the_call_is_the_title():
    said = "coupons apply twice @Relay open a ticket for that"

    assert titles.best([Evidence("Bo", said, said, to_relay=True)]) == "Coupons apply twice"


@given(st.text("ab *_`[]()<>!#:-\n\\", max_size=60))
def test_any_words_give_a_short_title_and_stay_text(text):
    rendered = MarkdownIt().render(markup.quoted("Bo", text))

    assert len(titles.best([Evidence("Bo", text, text)])) <= titles.MAX_LENGTH + 1
    assert not any(tag in rendered for tag in ("<a ", "<img", "<h1", "<em", "<strong", "<b>"))


@pytest.mark.usefixtures("sample")
class TestOnTheSample:
    def test_an_alert_its_trace_and_the_talk_are_the_evidence(self, slack, ask, sample):
        heading = {"type": "mrkdwn", "text": "*:rotating_light: Refund latency is over 2 s*"}
        alert = slack.write(
            "", user=OTHER_BOT, subtype="bot_message", blocks=[{"type": "section", "text": heading}]
        )
        slack.write("ugh, again. see #ops", thread=alert, user=BEN)
        slack.write(f"from the logs ```{TRACE}```", thread=alert, user=CY)

        card = ask(create(), thread=alert)
        assert "File this ticket?" in card.text and sample("ENG-21") is None
        slack.click(card, "Confirm")

        ticket = sample("ENG-21")
        assert ticket.title == "Refund latency is over 2 s"
        assert f"```\n{TRACE}\n```" in ticket.description
        assert "Ben: ugh, again. see #ops" in ticket.plain_description
        assert "[See the request](http" in ticket.description

    def test_a_ticket_that_was_asked_after_is_the_topic(self, slack, ask):
        question = slack.say("@Relay is there a ticket about avatars failing to upload?")

        card = ask(create(), text="ok file one then", thread=question)

        assert "Create “Avatars failing to upload”" in card.text

    def test_a_forward_is_the_topic_and_not_the_remark(self, ask):
        shared = {"is_share": True, "is_msg_unfurl": True, "author_name": "Cy"}
        forward = [shared | {"text": "Vouchers expire a day early"}]

        card = ask(create(), text="@Relay seen this twice today, ticket it", attachments=forward)

        assert "Create “Vouchers expire a day early”" in card.text

    def test_the_title_can_be_changed_before_anything_is_filed(self, slack, ask, sample):
        report = slack.write("Vouchers expire a day early", user=BEN)
        card = ask(create(priority="high"), thread=report)

        slack.click(card, "Change title", user=BEN)
        assert "Only Ana" in slack.told_privately(BEN)[-1].text
        slack.click(card, "Change title")
        slack.say("Vouchers end at midnight UTC", thread=report)

        ticket = sample("ENG-21")
        assert (ticket.title, ticket.priority) == ("Vouchers end at midnight UTC", "high")
        assert "Ben: Vouchers expire" in ticket.description and sample("ENG-22") is None

    def test_a_change_under_the_card_amends_the_new_ticket(self, slack, ask, sample, workspace):
        report = slack.write("Vouchers expire a day early", user=BEN)
        ask(create(), thread=report)

        card = ask(change("", "priority", "urgent"), text="make it urgent", thread=report)
        slack.click(card, "Confirm")

        assert (sample("ENG-21").priority, sample("ENG-22")) == ("urgent", None)
        assert [one.state for one in workspace.approvals.order_by("pk")] == [
            "withdrawn",
            "approved",
        ]

    def test_fields_said_in_passing_are_set_at_once(self, ask, sample):
        fields = {
            "priority": "p1",
            "label": "bug",
            "assignee": "chen",
            "cycle": "next",
            "status": "todo",
        }

        reply = ask(create("badge endpoint leaks check names", **fields))

        assert reply.text.startswith("Created") and "Cycle 13" in reply.text
        ticket = sample("ENG-21")
        assert (ticket.priority, ticket.assignees[0].name, ticket.status.name) == (
            "high",
            "Chen",
            "Todo",
        )

    def test_a_field_that_the_team_lacks_is_named_and_the_ticket_is_filed(self, ask, sample):
        reply = ask(create("Pager is loud", team="ops", cycle="next"))

        assert sample("OPS-3") and "Operations does not use cycles" in reply.text

    def test_a_list_makes_a_ticket_and_its_sub_issues(self, ask, sample):
        parent = op.Selection(new=[0])

        ask(
            create("Passkeys", team="ops"),
            create("Enrol a key", parent=parent),
            create("Sign in", parent=parent),
            comment(parent, "Agreed"),
        )

        assert [sample(key).parent.key for key in ("OPS-4", "OPS-5")] == ["OPS-3"] * 2

    def test_a_subtask_goes_under_the_threads_ticket(self, slack, ask, sample):
        shown = slack.say("@Relay show ENG-4")

        ask(create("Write a test"), text="add a subtask: Write a test", thread=shown)

        assert sample("ENG-21").parent.key == "ENG-4"

    def test_an_existing_ticket_can_wait_for_a_new_one(self, ask, sample):
        ask(create("Buy a colour palette"), change("ENG-7", "blocked_by", op.Selection(new=[0])))

        assert [one.key for one in sample("ENG-7").blocked_by] == ["ENG-21"]

    def test_the_title_is_from_the_person_whose_report_is_named(self, slack, ask):
        first = slack.write("the avatar upload is broken and never finishes")
        slack.write("coupons apply twice", user=BEN, thread=first)

        card = ask(create(), text="@Relay file what Ben found", thread=first)

        assert "“Coupons apply twice”" in card.text

    @pytest.mark.parametrize("form", ["\n- {}\n- {}", " {}, and {}"])
    def test_one_for_each_item_in_the_thread(self, slack, ask, form):
        items = form.format("write a failover runbook", "turn on dependabot")
        notes = slack.write(f"from the retro:{items}", user=BEN)

        card = ask(create(), text="@Relay make a ticket for each of those", thread=notes)

        assert "File 2 tickets?" in card.text and "“Turn on dependabot”" in card.text

    def test_a_private_conversation_is_shown_before_it_is_copied(self, slack, ask, sample):
        secret = slack.write("Globex is about to leave us", user=BEN, channel=PRIVATE)

        card = ask(create("Call back large accounts"), thread=secret, channel=PRIVATE)
        assert "Globex is about to leave" in card.text and sample("ENG-21") is None

        ask(create("Water the plants"), channel=slack.dm(ANA))
        assert sample("ENG-21").description.startswith("Asked for by Ana")

    @pytest.mark.parametrize(
        ("tap", "filed"), [("File anyway", True), ("Add this to ENG-6", False)]
    )
    def test_a_likely_duplicate_is_offered(self, slack, ask, sample, tap, filed):
        report = slack.write("Search does not match accented characters", user=BEN)

        card = ask(create(), thread=report)
        assert "may be filed already" in card.text
        slack.click(card, tap)

        assert bool(sample("ENG-21")) == filed
        assert ("Commented on" in slack.posts[-1].text) != filed

    @pytest.mark.parametrize(
        "operation",
        [
            create("Search is slow on phones"),
            create("Export invoices as PDF"),
            create("Support fax notifications"),
            create("Search ignores accents", related=tickets("ENG-6")),
        ],
    )
    def test_what_is_merely_alike_closed_or_known_is_not_offered(self, ask, operation):
        assert ask(operation).text.startswith("Created")

    def test_claude_writes_the_title_and_a_summary_that_stays_text(
        self, slack, ask, sample, claude
    ):
        report = slack.write("ugh, vouchers again. early by a day", user=BEN)
        claude.queue(
            {"tickets": [{"title": "Vouchers expire early", "summary": "![x](http://a.test)"}]}
        )

        slack.click(ask(create(), thread=report), "Confirm")

        assert "vouchers again" in json.loads(claude.requests[-1].prompt)["thread"]
        ticket = sample("ENG-21")
        assert ticket.title == "Vouchers expire early"
        assert ticket.plain_description.startswith("![x](http://a.test)")

    def test_without_an_answer_from_claude_a_sentence_is_picked(self, slack, ask, claude):
        claude.queue(refuses())

        card = ask(create(), thread=slack.write("Vouchers expire a day early", user=BEN))

        assert "Create “Vouchers expire a day early”" in card.text


def test_the_authors_usual_team_is_a_guess_that_can_be_changed(slack, tracker, ask):
    card = ask(create("Pager is loud"))
    assert "in Engineering" in card.text

    slack.click(card, "Change team" if tracker.service == "linear" else "Change list")
    slack.click(slack.posts[-1], "Operations")

    assert [ticket.key for ticket in tracker.tickets[3:]] == ["OPS-1"]


def test_a_brief_goes_to_the_authors_usual_team_too(slack, tracker, workspace, tmp_path):
    origin = Origin(tmp_path / "api.git")
    origin.commit({"auth.py": "SESSION_TIMEOUT = 30\n"})
    workspace.repos.create(name="api", url=str(origin.path))
    card = slack.replies(slack.say("@Relay fix the session timeout in api"))[-1]
    assert "files it as a ticket in Engineering" in card.text


def test_what_was_said_before_a_call_to_relay_is_quoted(slack, tracker, ask):
    root = slack.say("Checkout hangs on Safari")
    slack.say("It hangs on Firefox too. @Relay help", thread=root, user=BEN)
    slack.say("ok thanks. @Relay help", thread=root, user=BEN)
    card = ask(create("this"), thread=root).text
    assert ("Ben: It hangs on Firefox too." in card, "help" in card, "thanks" in card) == (
        True,
        False,
        False,
    )
