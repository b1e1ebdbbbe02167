"""What only a real `relay serve` can show: things that happen at once, and restarts."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import httpx2
import pytest

from tests.fakes.claude import FakeClaude, fails
from tests.fakes.linear import FakeLinear
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import BEN, CY, FakeSlack
from tests.support.relay import Relay, wait_for

pytestmark = pytest.mark.timeout(400)

ROUNDS = 5
SET_UP = f"""
from django.core.management import call_command
workspace = Workspace.objects.create(slug="acme", name="Acme")
for service in "slack", "linear", "claude":
    call_command("connect", service, "--workspace", "acme")
for name, user in ("Ben", "{BEN}"), ("Cy", "{CY}"):
    person = workspace.people.create(name=name, is_approver=True)
    workspace.identities.create(person=person, source="slack", external_id=user)
dara = User.objects.create_user("dara", password="correct horse")
workspace.people.create(name="Dara", user=dara, is_approver=True)
"""
EXPIRE = """
from django.utils import timezone
Approval.objects.filter(pk={pk}).update(expires_at=timezone.now())
Job.objects.filter(kind="approval.expire", subject={pk}).update(run_at=timezone.now())
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with FakeSlack(rate_limits=False) as slack, FakeLinear() as linear, FakeClaude() as claude:
        environment = slack.env | {
            "LINEAR_API_URL": linear.api_url,
            "LINEAR_API_KEY": linear.key_of(linear.relay),
            "LINEAR_ACCOUNT_IS_RELAY": "yes",
            "ANTHROPIC_BASE_URL": claude.url,
            "ANTHROPIC_API_KEY": claude.api_key,
        }
        claude.respond = fails(529)  # So the built-in model reads every message.
        with Relay(tmp_path_factory.mktemp("home"), **environment) as relay:
            relay.python(SET_UP)
            relay.serve()
            slack.hook = f"{relay.url}/hooks/acme/slack"
            yield SimpleNamespace(slack=slack, linear=linear, claude=claude, relay=relay)
            assert '"level": "error"' not in relay.output


def at_once(*actions):
    start = threading.Barrier(len(actions))

    def act(action):
        start.wait()
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))


def ask_to_delete(site, **options):
    """Returns the ticket, and its card."""
    ticket = site.linear.add_ticket("Old page")
    ask = site.slack.say(f"@Relay delete {ticket.key}", **options)
    return ticket, site.slack.wait_for_reply(ask, "Waiting for an approver")


def approval_id(card):
    return dict(card.choices())["Approve"]["value"]


def told(site, card):
    """What was said in private to those who tapped in this card's thread."""
    return [post for post in site.slack.ephemerals if post.thread_ts == card.thread_ts]


def decisions_on(site, *asks):
    texts = {ask.raw.replace("<@U0RELAY>", "@Relay") for ask in asks}
    return [row for row in site.relay.log("acme") if row["text"] in texts]


def test_a_retry_is_acknowledged_while_the_model_is_still_reading(site):
    slack, reading, go_on = site.slack, threading.Event(), threading.Event()

    def keep_waiting(call):
        reading.set()
        go_on.wait(15)

    ticket = site.linear.add_ticket("Login loops")
    ask = slack.write(f"@Relay I guess {ticket.key} can be closed now")
    event = slack.events_for(ask)[0]
    site.claude.choose_fault = keep_waiting
    assert slack.deliver(event) and reading.wait(60)
    assert slack.deliver(event, retry=1) and slack.replies(ask) == []
    go_on.set()
    site.relay.wait_until_idle()

    replies = [post for post in slack.replies(ask) if "waiting for Claude" not in post.text]
    assert (len(decisions_on(site, ask)), len(replies)) == (1, 1)


def test_a_messages_two_events_at_once_give_one_decision(site):
    slack, writes = site.slack, len(site.linear.writes)
    tickets = [site.linear.add_ticket("Login loops") for _ in range(ROUNDS)]
    asks = [slack.write(f"@Relay close {ticket.key}", user=CY) for ticket in tickets]

    for ask in asks:
        assert all(at_once(*(partial(slack.deliver, event) for event in slack.events_for(ask))))
    site.relay.wait_until_idle()

    assert [row["outcome"] for row in decisions_on(site, *asks)] == ["act"] * ROUNDS
    assert [len(slack.replies(ask)) for ask in asks] == [1] * ROUNDS
    assert len(site.linear.writes) == writes + ROUNDS


def test_of_two_approvals_at_once_one_wins_and_the_other_sees_who(site):
    slack, writes = site.slack, len(site.linear.writes)
    asked = [ask_to_delete(site) for _ in range(ROUNDS)]

    for _, card in asked:
        # Cy taps the copy in a DM, so that no thread's order comes between the two.
        copy = wait_for(partial(copy_in_dm, site, card, CY))
        taps = [slack.click_payload(card, "Approve", user=BEN)]
        taps += [slack.click_payload(copy, "Approve", user=CY)]
        seen = len(slack.ephemerals)
        assert all(at_once(*(partial(slack.deliver, tap) for tap in taps)))
        (refusal,) = wait_for(lambda seen=seen: slack.ephemerals[seen:])
        winner = "Ben" if refusal.only_for == CY else "Cy"
        assert f"Approved by {winner}" in refusal.text
        wait_for(lambda card=card, winner=winner: f"Approved by {winner}" in card.text)
    site.relay.wait_until_idle()

    assert all(ticket.deleted for ticket, _ in asked)
    assert len(site.linear.writes) == writes + ROUNDS


def copy_in_dm(site, card, user):
    waiting = (post for post in site.slack.dms(user) if "Approve" in post.buttons)
    return next((post for post in waiting if approval_id(post) == approval_id(card)), None)


def test_approving_on_the_web_against_rejecting_in_slack_has_one_winner(site):
    slack, rounds = site.slack, []
    with httpx2.Client(base_url=site.relay.url, follow_redirects=True, timeout=60) as browser:

        def post(path, **form):
            return browser.post(
                path, data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            )

        browser.get("/login/")
        post("/login/", username="dara", password="correct horse")
        for head_start in range(ROUNDS):  # A tap is handled after it is acknowledged.
            ticket, card = ask_to_delete(site, user=CY)
            path = f"/w/acme/approvals/{approval_id(card)}/"
            tap = slack.click_payload(card, "Reject", user=BEN)

            def approve(path=path, seconds=head_start**2 / 100):
                threading.Event().wait(seconds)
                return post(path, do="approve").text

            rounds.append((ticket, card, at_once(approve, partial(slack.deliver, tap))[0]))
    site.relay.wait_until_idle()

    for ticket, card, page in rounds:
        winner = "Approved by Dara" if ticket.deleted else "Rejected by Ben"
        assert winner in card.text and winner in page
        assert [winner in post.text for post in told(site, card)] == [True] * ticket.deleted


def test_after_a_restart_an_expired_card_says_so_and_a_later_one_runs_once(site):
    slack, relay, writes = site.slack, site.relay, len(site.linear.writes)
    first, expired = ask_to_delete(site)
    old_tap = slack.click_payload(expired, "Approve", user=BEN)
    relay.python(EXPIRE.format(pk=approval_id(expired)))
    wait_for(lambda: "Expired" in expired.text)
    second, card = ask_to_delete(site, thread=expired)
    tap = slack.click_payload(card, "Approve", user=BEN)

    relay.kill(relay.server)
    relay.serve()
    slack.tell(old_tap, tap, tap)
    relay.wait_until_idle()

    assert "Expired" in told(site, expired)[0].text
    assert (first.deleted, second.deleted, len(site.linear.writes)) == (False, True, writes + 1)


def test_a_request_that_is_deleted_while_relay_is_down_is_not_carried_out(site):
    slack, relay, linear = site.slack, site.relay, site.linear
    ticket = linear.add_ticket("Old page")
    ask = slack.say(f"@Relay delete {ticket.key}", user=CY)
    card = slack.wait_for_reply(ask, "Waiting for an approver")
    calls = len(linear.calls)
    linear.choose_fault = lambda call: Fault(Answer({}, 503))
    slack.click(card, "Approve", user=BEN)
    wait_for(lambda: len(linear.calls) > calls)

    relay.kill(relay.server)
    linear.choose_fault = lambda call: None
    with slack.holding_events():
        slack.delete(ask)
    relay.serve()
    relay.wait_until_idle()

    assert not ticket.deleted


def test_the_live_check_hears_its_dm_through_the_running_server(site):
    def run():
        return site.relay.run("doctor", "--live", "--dm", BEN, check=False).stdout

    with ThreadPoolExecutor() as pool:
        report = pool.submit(run)
        wait_for(lambda: site.slack.tell() or report.done(), seconds=180)

    assert "ok    Slack (acme): hear the DM come back as an event" in report.result()
