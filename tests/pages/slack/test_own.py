import pytest
from playwright.sync_api import expect

from routing.models import User
from routing.services.slack import connecting as slack_app
from tests.fakes.slack import ANA, BEN, DEV
from tests.support.slack import person_of

PAGE = "/w/acme/me/slack/"
OAUTH = f"{PAGE}oauth/"


@pytest.fixture
def member(slack, workspace):
    person = person_of(workspace, ANA)
    person.user = User.objects.create_user("ana")
    person.save()
    return person


@pytest.fixture
def browser(slack, workspace, member, as_person, settings):
    settings.RELAY_URL = "https://relay.acme.test"
    client = {"client_id": slack.client_id, "client_secret": slack.client_secret}
    slack_app.connect(workspace, workspace.connections.get().secrets | client, actor=None)
    return as_person(member)


def test_a_member_pastes_a_token_chooses_a_channel_and_disconnects(visit, slack, member):
    page = visit(member, PAGE)

    page.get_by_label("Your user token").fill(slack.user_token(ANA))
    page.get_by_role("button", name="Check and connect").click()
    expect(page.get_by_label("#dev")).not_to_be_checked()
    expect(page.get_by_label("Direct messages")).not_to_be_checked()
    page.get_by_label("#dev").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert member.connections.get().config == {"user": ANA, "channels": [DEV], "dms": False}

    page.get_by_role("button", name="Disconnect").click()
    expect(page.get_by_label("Your user token")).to_be_visible()
    assert not member.connections.exists()


def test_oauth_connects_the_person_who_began_it(slack, member, browser):
    back = slack.authorize(browser.post(OAUTH).url, ANA)

    browser.get(OAUTH, back)

    assert member.connections.get().account == "@ana"
    assert "did not start" in browser.get(OAUTH, back, follow=True).text


@pytest.mark.parametrize(
    ("user", "change", "reason"),
    [
        (ANA, {"state": "other"}, "did not start"),
        (ANA, {"state": ""}, "did not start"),
        (ANA, {"code": "stale"}, "invalid_code"),
        (BEN, {}, "someone else"),
    ],
)
def test_oauth_connects_nothing_otherwise(slack, member, browser, user, change, reason):
    back = slack.authorize(browser.post(OAUTH).url, user)

    assert reason in browser.get(OAUTH, back | change, follow=True).text
    assert not member.connections.exists()


def test_someone_unknown_in_slack_is_told_how_to_tie_their_account(slack, chen, as_person):
    assert "<code>login</code>" in as_person(chen).get(PAGE).text
