"""Names, keys and links as they arrive from Slack, read by the built-in model."""

import pytest

from routing.models.tickets import SampleStore
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear
from tests.fakes.slack import BOT
from tests.support.trackers import connect, point_at


@pytest.fixture
def linear(workspace, settings, worker):
    with FakeLinear() as fake:
        point_at(fake, settings)
        fake.eng.labels += ["C", "C#", "C++", "area: billing"]
        fake.add_ticket("Login loops")
        for key in "3DS", "ISO", "NODE", "PR":
            team = fake.add_team(key, f"Team {len(fake.teams)}", fake.eng.statuses, [])
            fake.add_ticket("Something else", team=team)
        connect(fake, workspace)
        worker.drain()
        yield fake


@pytest.mark.parametrize("key", ["3DS-1", "ISO-1", "NODE-1", "PR-1"])
@pytest.mark.parametrize("turns", [["close {}"], ["show {}", "close it"]], ids=["named", "as it"])
def test_a_team_whose_key_looks_like_something_else(slack, linear, key, turns):
    ask = None
    for turn in turns:
        post = slack.say(f"@Relay {turn.format(key)}", thread=ask)
        ask = ask or post

    assert [ticket.key for ticket in linear.tickets if ticket.status == "Done"] == [key]


@pytest.mark.parametrize("key", ["3DS-1", "ISO-1", "NODE-1", "PR-1"])
def test_such_a_key_can_be_asked_about(slack, linear, key):
    ask = slack.say(f"@Relay what is {key} about?")

    assert "Something else" in slack.replies(ask)[-1].text


@pytest.mark.parametrize("label", ["linear.app/acme/issue/ENG-1/x", "linear.app/acme/…/x"])
def test_a_labelled_link_names_its_ticket(slack, linear, label):
    slack.say(f"<@{BOT}> close <https://linear.app/acme/issue/ENG-1/x|{label}>", wire=True)

    assert linear.tickets[0].status == "Done"


@pytest.mark.parametrize(
    ("typed", "status"), [(":rocket: Shipped", "🚀 Shipped"), ("*In Review*", "In Review")]
)
def test_a_status_with_an_emoji_or_in_bold(slack, linear, typed, status):
    linear.eng.statuses[status] = "started"
    slack.say(f"@Relay move ENG-1 to {typed}")

    assert linear.tickets[0].status == status


@pytest.mark.parametrize("label", ["C#", "C++", "area: billing"])
def test_a_label_with_punctuation(slack, linear, label):
    slack.say(f"@Relay add the label {label} to ENG-1")

    assert list(linear.tickets[0].labels) == [label]


def test_a_bare_clickup_id(slack, workspace, settings):
    with FakeClickUp() as clickup:
        point_at(clickup, settings)
        task = clickup.add_ticket("Login loops", id="86c0f9e2a")
        connect(clickup, workspace)

        slack.say("@Relay close 86c0f9e2a")

    assert task.status == "Done"


def test_a_mention_of_someone_whose_name_holds_a_bar(slack, workspace):
    name, sean = "Seán | OOO until Monday", slack.add_user("Sean")
    slack.users[sean]["profile"]["display_name"] = name

    slack.say(f"<@{BOT}> assign ENG-6 to <@{sean}>", wire=True)

    assert [one.name for one in SampleStore(workspace.pk).find("ENG-6").ticket.assignees] == [name]


@pytest.mark.parametrize("closing", ["close it", "@Relay close it"])
def test_a_version_that_looks_like_a_key_does_not_become_it(slack, linear, closing):
    while linear.add_ticket("Checkout fails").key != "ENG-34":
        pass
    ask = slack.say("@Relay show ENG-34")
    slack.say("it only happens on iOS-17", thread=ask)

    slack.say(closing, thread=ask)

    assert [ticket.key for ticket in linear.tickets if ticket.status == "Done"] == ["ENG-34"]


@pytest.mark.parametrize("words", ["haha nope, not that one", "lol wrong one"])
@pytest.mark.parametrize("undoes_first", [True, False])
def test_a_joking_correction_is_offered_an_undo(slack, status_of, words, undoes_first):
    ask = slack.say("@Relay close ENG-4")

    slack.say(words, thread=ask)

    _, offer = slack.replies(ask)
    assert "Which ticket did you mean?" in offer.text and status_of("ENG-4") == "Done"
    if undoes_first:
        slack.click(offer, "Confirm")
    slack.say("I meant ENG-5", thread=ask)
    for post in slack.replies(ask):
        if "Confirm" in post.buttons:
            slack.click(post, "Confirm")
    assert (status_of("ENG-4"), status_of("ENG-5")) == ("In Progress", "Done")
