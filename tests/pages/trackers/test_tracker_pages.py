import pytest
from playwright.sync_api import expect

from routing.services.sample import add_sample
from routing.trackers import Config
from tests.fakes.clickup import FakeClickUp
from tests.support.browser import assert_accessible
from tests.support.trackers import point_at


@pytest.fixture
def paste(client, fake):
    """Paste a user's key as a person, answer the next page, and return the last page's text."""

    def paste(person, user, *, section="settings", **answers):
        client.force_login(person.user)
        url = f"/w/acme/{section}/trackers/{fake.service}/"
        page = client.post(f"{url}?with=key", {"key": fake.key_of(user)}, follow=True)
        assert f"carry the name <strong>{user.name}" in page.text
        assert fake.key_of(user) not in page.text + str(dict(client.session))
        answers.setdefault("areas", [fake.area_of(fake.eng)])
        return client.post(f"{url}confirm/", answers, follow=True).text

    return paste


def test_nothing_is_stored_until_the_admin_says_whose_the_account_is(paste, fake, chen, workspace):
    assert "This field is required" in paste(chen, fake.relay)
    assert not workspace.connections.exists()


def test_a_colleagues_key_is_theirs_with_nothing_ticked(paste, fake, chen, workspace):
    paste(chen, fake.bo, whose="theirs")

    connection = workspace.connections.get()
    assert (connection.owner.name, Config.of(connection).areas) == ("Bo Berg", ())


def test_a_member_adds_their_own_key_but_not_anothers(paste, fake, ana, dara, workspace):
    paste(ana, fake.ana, section="me", whose="mine")

    assert "That key is Ana" in paste(dara, fake.ana, section="me", whose="mine")
    assert "valid choice" in paste(dara, fake.relay, section="me", whose="relays")
    assert workspace.connections.get().owner == ana


def test_settings_say_that_comments_need_a_public_https_address(tracker, client, chen):
    client.force_login(chen.user)

    page = client.get(f"/w/acme/settings/trackers/{tracker.service}/").text

    assert "needs a public HTTPS address" in page and "Turn on" not in page


def test_the_sample_page_lists_the_tickets_that_are_left(client, workspace, chat, bo):
    add_sample(workspace)
    chat.say("delete ENG-3")
    chat.tap("Approve", by=bo)
    client.force_login(bo.user)

    page = client.get("/w/acme/tickets/").text

    assert 'id="ENG-4"' in page and 'id="ENG-3"' not in page
    assert 'Blocked by <a href="#ENG-14">' in page and "Cycle 12" in page and 'id="OPS-2"' in page


def test_an_admin_connects_ticks_and_turns_comments_on(visit, fake, chen, workspace, settings):
    settings.RELAY_URL = "https://relay.test"
    page = visit(chen, f"/w/acme/settings/trackers/{fake.service}/?with=key")
    page.locator("[name=key]").fill(fake.key_of(fake.relay))
    page.get_by_role("button", name="Check").click()
    page.get_by_label("Relay's own").check()
    page.get_by_label("Engineering").check()
    assert_accessible(page)
    page.get_by_role("button", name="Connect").click()

    page.get_by_role("link", name="Choose").click()
    page.get_by_label("Security (private)").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Engineering, Security")).to_be_visible()

    if fake.service == "linear":
        page.get_by_label("Signing secret").fill(fake.webhook_secret)
    page.get_by_role("button", name="Turn on").click()
    expect(page.get_by_role("button", name="Turn off")).to_be_visible()
    assert workspace.connections.get(owner=None).secrets["webhook_secret"] == fake.webhook_secret


def test_an_admin_chooses_among_clickup_workspaces(visit, chen, workspace, settings):
    with FakeClickUp() as fake:
        point_at(fake, settings)
        fake.other_workspaces["9000002"] = "Side project"
        page = visit(chen, "/w/acme/settings/trackers/clickup/")
        page.locator("[name=key]").fill(fake.key_of(fake.relay))
        page.get_by_role("button", name="Check").click()
        expect(page.get_by_role("heading", name="ClickUp: Side project")).to_be_visible()

        page.get_by_label("ClickUp Workspace").get_by_role("link", name="Acme").click()
        page.get_by_label("Relay's own").check()
        page.get_by_label("Engineering").check()
        page.get_by_role("button", name="Connect").click()

        expect(page.get_by_text("Connected to Acme")).to_be_visible()


def test_the_sample_page_fits_a_phone(visit, workspace, ana):
    add_sample(workspace)
    page = visit(ana, "/w/acme/tickets/")

    page.set_viewport_size({"width": 360, "height": 740})

    table = page.get_by_role("region", name="Tickets")
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
