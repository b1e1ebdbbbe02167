"""A day in #dev against a real `relay serve`. Every post that Relay makes is accounted for."""

import sqlite3
from contextlib import closing

import pytest

from tests.fakes.server import Fault
from tests.fakes.slack import ANA, BEN, CY, DEV, GUEST, OTHER_BOT, FakeSlack
from tests.support.relay import Relay, wait_for

# In one process, as each start takes seconds.
SET_UP = f"""
from django.core.management import call_command
from routing.services.slack.directory import Directory
call_command("sample")
call_command("connect", "slack", "--workspace", "sample")
ben = Directory(Connection.objects.get(service="slack")).look_up("{BEN}").person
Person.objects.filter(pk=ben.pk).update(is_approver=True)
"""
# Timers are minutes or days away.
BUSY = """
    SELECT count(*) FROM routing_job
    WHERE state IN ('waiting', 'running')
    AND kind NOT IN ('approval.remind', 'approval.expire', 'reply.remove_copies')
"""
# After a gap, threads are fetched seconds apart.
SKIP_PACING = """
    UPDATE routing_job SET run_at = datetime('now')
    WHERE state = 'waiting' AND kind LIKE 'slack.catch_up%'
    AND run_at > datetime('now', '+1 second')
"""


class Day:
    """Each step names, in order, a part of every post that it must bring to its thread."""

    def __init__(self, slack, relay):
        self.slack, self.relay = slack, relay
        self.messages = self.accounted = 0

    def say(self, user, text, *expected, to=None, **extra):
        post = self.write(user, text, to=to, **extra)
        self.slack.tell_of(post)
        self.expect(post, *expected)
        return post

    def write(self, user, text, *, to=None, **extra):
        self.messages += 1
        return self.slack.write(text, user=user, thread=to, **extra)

    def tap(self, user, card, label, *expected):
        self.slack.click(card, label, user=user)
        self.expect(card, *expected)

    def expect(self, thread, *expected):
        new = self.new_posts()
        assert len(new) == len(expected), [post.text for post in new]
        for post, part in zip(new, expected, strict=True):
            assert part in post.text
            assert post.thread_ts == thread.root_ts

    def new_posts(self):
        with closing(sqlite3.connect(self.relay.home / "relay.sqlite3", timeout=30)) as database:

            def is_idle():
                with database:
                    database.execute(SKIP_PACING)
                return database.execute(BUSY).fetchone() == (0,)

            wait_for(is_idle)
        posts = [post for post in self.slack.posts if post.channel == DEV]
        new, self.accounted = posts[self.accounted :], len(posts)
        return new

    @property
    def card(self):
        return [post for post in self.slack.posts if post.channel == DEV][-1]

    def resume(self, missed):
        """Over HTTP, Slack tries again. Over a socket, Relay has to fetch what it missed."""
        if self.slack.hook:
            for post in missed:
                assert all(self.slack.deliver(e, retry=1) for e in self.slack.events_for(post))
        else:
            self.slack.sockets.reachable = True
            self.slack.sockets.wait_until_open()
            # Frames are taken in order, so by this acknowledgement the fetching has been queued.
            assert self.slack.deliver(self.slack.envelope({"type": "reaction_added"}))


def morning(day):
    day.say(ANA, "Morning all")
    day.say(BEN, "morning!")
    day.say(CY, "has joined the channel", subtype="channel_join")
    day.say(OTHER_BOT, "Nightly build passed. @Relay run release")
    day.say(CY, "@Relay help", "Here is what I can do")

    login = day.say(ANA, "@Relay show ENG-1", "Login loops")
    day.say(ANA, "set its priority to high", "High", to=login)
    day.say(ANA, "thanks!", to=login)
    day.say(BEN, "@Ana can you look?", to=login)
    day.say(ANA, "@Ben yes, after lunch", to=login)
    day.say(BEN, "Ana, we should fix login", to=login)
    day.say(OTHER_BOT, "close ENG-1", to=login)
    day.say(BEN, "@Relay show ENG-8", "Health check", to=login, subtype="thread_broadcast")
    day.say(ANA, "close ENG-8", "Ana to confirm", to=login)
    confirmation = day.card
    day.tap(BEN, confirmation, "Confirm")
    day.tap(ANA, confirmation, "Confirm", "Done")

    day.say(GUEST, "hello, I'm the new contractor")
    guests = day.say(GUEST, "@Relay show ENG-4", "only for full members")
    day.say(GUEST, "ok, thanks", to=guests)
    day.say(CY, "@Relay show ENG-5", "Export orders", subtype="file_share", files=[{"id": "F1"}])
    day.say(CY, "@Relay tell @Ben the status of ENG-6", "accented letters")
    assert day.card.pings == {BEN}
    return login


def redeliveries(day):
    slack = day.slack
    twice = day.say(CY, "@Relay close ENG-10", "Done")
    for payload in reversed(slack.events_for(twice)):
        assert slack.deliver(payload, retry=1)
    day.expect(twice)

    only_retry = day.write(BEN, "@Relay show ENG-11")
    assert slack.deliver(slack.events_for(only_retry)[1], retry=2)
    day.expect(only_retry, "payment webhooks")

    slack.misbehave(Fault(drop=True), on="chat.postMessage")
    day.say(BEN, "@Relay show ENG-12", "Date picker")


def approvals_and_edits(day):
    slack = day.slack
    day.say(CY, "is anyone still using the pricing page?")
    day.say(ANA, "nope")
    removal = day.say(ANA, "@Relay delete ENG-3", "Waiting for an approver")
    card = day.card
    second_tap = slack.click_payload(card, "Approve", user=BEN)
    day.tap(GUEST, card, "Approve")
    day.tap(CY, card, "Approve")
    day.tap(BEN, card, "Approve", "ENG-3")
    assert slack.deliver(second_tap)
    day.expect(removal)
    assert "Approved by Ben" in card.text
    day.say(ANA, "@Relay show ENG-3", "can't find ENG-3")

    typo = day.say(CY, "@Relay delete ENG-7", "Waiting for an approver")
    slack.edit(typo, "@Relay delete ENG-17")
    day.expect(typo)
    assert "edited or deleted" in day.card.text
    regret = day.say(CY, "@Relay delete ENG-13", "Waiting for an approver")
    slack.delete(regret)
    day.expect(regret)
    assert "edited or deleted" in day.card.text

    forgot = day.say(BEN, "show ENG-14")
    slack.edit(forgot, "@Relay show ENG-14")
    day.expect(forgot, "large accounts")

    report = day.say(CY, "Invoices show the wrong VAT number")
    day.say(ANA, "Since Monday, I think", to=report)
    day.say(BEN, "Only for Norway", to=report)
    day.say(ANA, "@Relay file a ticket for this", "wrong VAT number", to=report)
    day.tap(ANA, day.card, "Confirm", "ENG-21")
    day.say(CY, "Relay, stop", "stay out of this thread", to=report)
    day.say(CY, "show ENG-21", to=report)
    day.say(BEN, "close it", to=report)
    day.say(CY, "@Relay show ENG-21", "wrong VAT number", to=report)


def questions_and_runs(day):
    unclear = day.say(BEN, "@Relay show ENG-99", "Which ticket")
    day.say(BEN, "ENG-9", "orders API", to=unclear)

    day.say(ANA, "@Relay run check", "`check` on api", "succeeded")
    day.say(CY, "@Relay release", "Waiting for an approver")
    day.tap(BEN, day.card, "Reject")
    assert "Rejected by Ben" in day.card.text
    day.say(OTHER_BOT, "No release today.")
    day.say(CY, "fair enough")


def outages(day, login):
    slack, relay = day.slack, day.relay
    slack.sockets.reachable = False
    slack.sockets.drop()
    missed = [
        day.write(BEN, "@Ana are you back?", to=login),
        day.write(BEN, "@Relay show ENG-2", to=login),
        day.write(OTHER_BOT, "@Relay show ENG-2", to=login),
        day.write(ANA, "@Relay show ENG-15", to=login),
    ]
    day.resume(missed)
    day.expect(login, "password reset", "receipt")

    alert = day.say(OTHER_BOT, "Checkout is failing")
    slack.sockets.reachable = False
    slack.sockets.drop()
    day.resume([day.write(CY, "hm", to=alert), day.write(CY, "@Relay show ENG-5", to=alert)])
    day.expect(alert, "Export orders")

    day.say(ANA, "@Relay delete ENG-20", "Waiting for an approver")
    waiting = day.card
    relay.kill(relay.server)
    slack.sockets.drop()
    missed = [day.write(CY, "is Relay down?"), day.write(CY, "@Relay show ENG-18")]
    relay.serve()
    day.resume(missed)
    day.expect(missed[1], "typo")
    day.tap(BEN, waiting, "Approve", "ENG-20")


def evening(day, login):
    day.say(ANA, "@Relay close ENG-1", "Done", to=login)
    day.say(BEN, "nice work, Ana", to=login)
    day.say(ANA, "@Relay thanks!", to=login)
    day.say(GUEST, "@Relay close ENG-2", "only for full members")
    day.say(BEN, "@Relay show ENG-7", "dark theme")
    for user, text in (CY, "heading out"), (ANA, "see you tomorrow"), (BEN, "bye"), (GUEST, "bye"):
        day.say(user, text)
    day.say(OTHER_BOT, "Nightly build started.")


@pytest.mark.timeout(400)
@pytest.mark.parametrize("transport", ["events", "socket"])
def test_a_scripted_day_gives_exactly_the_expected_replies(tmp_path, transport):
    with FakeSlack(rate_limits=False) as slack:
        environment = slack.socket_env if transport == "socket" else slack.env
        with Relay(tmp_path, **environment) as relay:
            relay.python(SET_UP)
            relay.serve()
            if transport == "events":
                slack.hook = f"{relay.url}/hooks/sample/slack"
            else:
                slack.sockets.wait_until_open()
            day = Day(slack, relay)

            login = morning(day)
            redeliveries(day)
            approvals_and_edits(day)
            questions_and_runs(day)
            outages(day, login)
            evening(day, login)

            assert day.messages >= 60
            assert [post.only_for for post in slack.ephemerals] == [BEN, GUEST, CY, BEN]
            assert (len(slack.dms(BEN)), len(slack.dms(CY))) == (5, 1)  # Cards, and the rejection.
            assert len(slack.posts) - day.accounted == 6
            assert '"level": "error"' not in relay.output
