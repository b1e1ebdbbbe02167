import re

import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

from routing.models import Approval, Effect, Reply
from routing.models.accounts import OneTimeLink
from tests.fakes.server import Fault
from tests.fakes.slack import ANA, BEN, GUEST
from tests.support.slack import person_of


@pytest.fixture
def link_for(slack):
    def ask(user, *, to_tie=None):
        """`to_tie` is a signed-in browser, which shows what to send."""
        words = (
            re.search(r"login [0-9a-f]{12}", to_tie.get(ask(user)).text)[0] if to_tie else "Login"
        )
        slack.say(words, user=user, channel=slack.dm(user))
        return re.search(r"/signin/[\w-]+/(\?code=\w+)?", slack.dms(user)[-1].text)[0]

    return ask


def test_the_link_survives_a_preview_and_signs_in_once(workspace, client, link_for):
    link = link_for(ANA)

    assert Client().get(link).status_code == Client().head(link).status_code == 200
    assert client.post(link, follow=True).status_code == 200
    assert Client().post(link).status_code == 410

    assert get_user(client) == person_of(workspace, ANA).user
    assert link not in str([*Reply.objects.values(), *Effect.objects.values()])


def test_the_link_is_sent_once_even_if_the_line_drops(slack, worker, link_for):
    slack.misbehave(Fault(drop=True), on="chat.postMessage")

    link_for(ANA)
    worker.drain(wait=10)

    assert len(slack.posts) == OneTimeLink.objects.count() == 1


def test_no_link_is_given_in_a_channel_or_to_a_guest(slack, workspace):
    slack.say("@Relay login")
    slack.say("login", user=GUEST, channel=slack.dm(GUEST))
    workspace.channels.update(open_for_reads=True)
    slack.say("login", user=GUEST, channel=slack.dm(GUEST))

    assert len(slack.posts) == 3
    assert not OneTimeLink.objects.exists()


@pytest.mark.parametrize("ending", ["expiry", "deactivation"])
def test_a_link_stops_working(slack, client, link_for, ending):
    link = link_for(ANA)

    if ending == "expiry":
        OneTimeLink.objects.update(expires_at=timezone.now())
    else:
        slack.change_user(ANA, deleted=True)

    assert client.post(link).status_code == 410
    assert get_user(client).is_anonymous


def test_deactivation_closes_the_console_to_someone_who_is_signed_in(slack, client, link_for):
    client.post(link_for(ANA))

    slack.change_user(ANA, deleted=True)

    assert client.get("/w/acme/try/").status_code == 404


def test_someone_who_is_signed_in_becomes_one_person_with_their_slack_identity(
    workspace, bo, as_person, link_for, ask_to_delete
):
    repo = workspace.repos.create(name="api", url="/api")
    repo.approvers.add(bo)
    ask_to_delete(by=bo)
    browser = as_person(bo)
    link = link_for(BEN, to_tie=browser)

    assert "Tie Slack to this account" in browser.get(link).text
    browser.post(link)

    person = person_of(workspace, BEN)
    assert (person.user, person.is_approver) == (bo.user, True)
    assert list(repo.approvers.all()) == [person]
    assert Approval.objects.get().state == "withdrawn"
    assert browser.get("/w/acme/approvals/").status_code == 200


def test_a_link_ties_only_the_session_that_asked_for_it(workspace, chen, bo, as_person, link_for):
    admin, plain_link = as_person(chen), link_for(BEN)
    links = [plain_link, f"{plain_link}?code=", link_for(BEN, to_tie=as_person(bo))]
    links.append(link_for(BEN, to_tie=as_person(chen)))  # The same account, in another browser.

    for link in links:
        assert "Tie my account" not in admin.get(link).text
        assert admin.post(link, {"tie": ""}).status_code == 403

    assert not person_of(workspace, BEN).is_admin
    assert person_of(workspace, BEN).user is None


def test_a_link_from_before_a_deactivation_stays_dead(slack, client, link_for):
    link = link_for(ANA)

    slack.change_user(ANA, deleted=True)
    slack.change_user(ANA, deleted=False)

    assert client.post(link).status_code == 410


def test_a_matching_email_or_name_ties_nobody(workspace, ana, client, link_for):
    ana.user.email = "ana@acme.test"
    ana.user.save()

    client.post(link_for(ANA))

    assert get_user(client) != ana.user


def test_an_account_takes_only_one_slack_identity(workspace, chen, as_person, link_for):
    browser = as_person(chen)
    browser.post(link_for(ANA, to_tie=browser))

    assert browser.post(link_for(BEN, to_tie=browser)).status_code == 403
    assert not person_of(workspace, BEN).is_admin


def test_a_link_opens_no_account_that_reaches_beyond_the_workspace(
    root, stranger, as_person, client, link_for
):
    for person, user in (root, ANA), (stranger, BEN):
        person.user.set_password("correct horse")
        person.user.save()
        browser = as_person(person)
        browser.post(link_for(user, to_tie=browser))

        assert client.post(link_for(user)).status_code == 403
    assert get_user(client).is_anonymous
