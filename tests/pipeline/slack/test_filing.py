"""Tickets filed from what Slack shows outside a message's `text`."""

import pytest

from routing.models.tickets import SampleStore
from tests.fakes.slack import BEN, OPS, OTHER_BOT

CONFIRMING = ("Confirm", "File anyway")
PROBLEM = "Login latency is over 2 s"
TRACE = "Traceback (most recent call last):\n  File 'pay.py', line 9\nKeyError: 'currency'"


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


def header(text):
    return {"type": "header", "text": {"type": "plain_text", "text": text}}


@pytest.fixture
def file_ticket(slack, workspace):
    def file(text="@Relay file a ticket for this", **options):
        before = {record.ticket.key for record in SampleStore(workspace.pk).records()}
        card = slack.replies(slack.say(text, **options))[-1]
        (label,) = set(card.buttons) & set(CONFIRMING)
        slack.click(card, label)
        (ticket,) = (
            record.ticket
            for record in SampleStore(workspace.pk).records()
            if record.ticket.key not in before
        )
        return ticket

    return file


@pytest.mark.parametrize(
    "alert",
    [
        {"text": f"*:rotating_light: {PROBLEM}*\nRegion: eu-west"},
        {"text": "New alert", "blocks": [header(PROBLEM), section("*Region:* eu-west")]},
        {"attachments": [{"title": PROBLEM, "fields": [{"title": "Region", "value": "eu-west"}]}]},
        {
            "attachments": [
                {
                    "fallback": "[no preview available]",
                    "blocks": [section(f"*{PROBLEM}*"), section("Region: eu-west")],
                }
            ]
        },
        {
            "blocks": [
                header("Bug report"),
                section(f"*What happened?*\n{PROBLEM}\nRegion: eu-west"),
            ]
        },
    ],
)
def test_the_ticket_is_about_the_alert(slack, file_ticket, alert):
    opening = slack.say(**{"text": "", **alert}, user=OTHER_BOT)
    slack.say("ugh, again", thread=opening, user=BEN)

    ticket = file_ticket(thread=opening)

    assert ticket.title == PROBLEM
    assert "Region: eu-west" in ticket.plain_description
    assert "no preview" not in ticket.description


@pytest.mark.parametrize("in_thread", [False, True])
def test_the_ticket_is_about_the_forwarded_report(slack, file_ticket, in_thread):
    forward = [{"is_share": True, "author_name": "Cy", "text": PROBLEM}]
    if in_thread:
        ticket = file_ticket(thread=slack.say("seen this twice today", attachments=forward))
    else:
        ticket = file_ticket(attachments=forward)

    assert ticket.title == PROBLEM


def test_the_ticket_is_about_the_linked_message(slack, file_ticket):
    report = slack.write(PROBLEM, user=BEN, channel=OPS)

    assert file_ticket(f"@Relay file a ticket for {slack.link_to(report)}").title == PROBLEM


def test_a_table_a_trace_a_snippet_and_a_channels_name_are_kept(slack, file_ticket):
    cells = [["Region", "p95"], ["eu-west", "2.4 s"]]
    rows = [[{"type": "raw_text", "text": cell} for cell in row] for row in cells]
    opening = slack.say(
        f"{PROBLEM}, says #ops ```{TRACE}```",
        attachments=[{"blocks": [{"type": "table", "rows": rows}]}],
    )
    slack.say("", thread=opening, files=[slack.upload("nginx.log", "upstream timed out")])

    ticket = file_ticket(thread=opening)

    for kept in ("eu-west | 2.4 s", "#ops", "upstream timed out"):
        assert kept in ticket.plain_description
    assert f"```\n{TRACE}\n```" in ticket.description.replace("\n> ", "\n")


def test_deleted_words_are_not_copied_into_a_ticket(slack, file_ticket):
    opening = slack.say(PROBLEM)
    slip = slack.say(f"@Relay show ENG-4, the password is hunter2 ```{TRACE}```", thread=opening)
    slack.delete(slip)

    assert "hunter2" not in file_ticket(thread=opening).description
