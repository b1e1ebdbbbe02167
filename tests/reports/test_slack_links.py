import pytest

from integrations.slack.links import Link, parse
from routing.models import Job
from routing.reports.slack_links import trace
from tests.fakes.slack import BEN, DEV, OPS, OTHER_BOT
from tests.support.slack import connect, slack  # noqa: F401

ROOT, REPLY = "1700000000.000100", "1700000050.000200"


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("https://acme.slack.com/archives/C12/p1700000000000100", Link("C12", ROOT, ROOT)),
        (
            f"see <https://a.slack.com/archives/c12/p1700000050000200?thread_ts={ROOT}&cid=C12|it>",
            Link("C12", REPLY, ROOT),
        ),
        (f"https://app.slack.com/client/T1/C99/thread/C12-{ROOT}", Link("C12", ROOT, ROOT)),
        ("https://acme.slack.com/archives/C12", Link("C12", "", "")),
        ("what is slack.com?", None),
    ],
)
def test_each_kind_of_link_is_read(text, link):
    assert parse(text) == link


@pytest.fixture
def why(workspace):
    def ask(post, *, thread=None, channel=DEV):
        return trace(workspace, Link(channel, post.ts, (thread or post).ts))

    return ask


def test_a_link_leads_to_its_decision_or_says_why_there_is_none(slack, why):  # noqa: F811
    context = slack.say("is anyone there?", user=BEN)
    request = slack.say("@Relay help", thread=context)
    from_bot = slack.say("deployed", thread=context, user=OTHER_BOT)
    talk = slack.say("lunch?")
    elsewhere = slack.say("lunch?", channel=OPS)

    decision = why(request, thread=context)
    assert decision.message.text == "@Relay help"
    assert trace(decision.workspace, parse(decision.message.url)) == why(request) == decision
    assert "as context only" in why(context).why
    assert why(context).nearest == decision
    assert "An app wrote it" in why(from_bot, thread=context).why
    assert "Nobody has called Relay into that thread" in why(talk).why
    assert "has been invited" in why(elsewhere, channel=OPS).why


def test_a_message_that_waits_or_failed_says_so(slack, workspace, settings, why):  # noqa: F811
    connect(slack, workspace, settings)  # With no worker running.
    request = slack.say("@Relay help")
    assert "not decided on it yet" in why(request).why

    Job.objects.update(state=Job.State.FAILED)
    assert "kept failing" in why(request).why


def test_with_no_slack_connection_that_is_the_reason(workspace):
    assert "not connected to Slack" in trace(workspace, Link("C12", ROOT, ROOT)).why


def test_a_link_to_an_edited_message_leads_to_its_latest_decision(slack, why):  # noqa: F811
    thread = slack.say("@Relay help")
    aside = slack.say("@Ben help", thread=thread)

    slack.edit(aside, "@Relay help")

    assert why(aside, thread=thread).kind == "control"
