"""An admin's job, in Chromium."""

from playwright.sync_api import expect

from routing.conversations.notices import notify_admins
from tests.fakes.github import FakeGitHub
from tests.support.browser import assert_accessible


def open_page(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    assert_accessible(page)


def test_an_admin_connects_a_service_pauses_a_channel_and_finds_both_in_the_history(
    visit, chen, workspace, settings
):
    workspace.channels.create(source="slack", external_id="C1", name="#dev")
    notify_admins(workspace, "Slack has gone quiet.", key="quiet")
    page = visit(chen, "/w/acme/")
    expect(page.get_by_role("heading", name="Set up Acme")).to_be_visible()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("gone quiet")).to_have_count(0)

    with FakeGitHub() as github:
        settings.GITHUB_API_URL = github.url
        open_page(page, "Connections")
        page.get_by_role("link", name="Connect GitHub").click()
        page.get_by_label("Access token").fill(github.token)
        page.get_by_role("button", name="Connect").click()
        page.get_by_role("button", name="Test GitHub").click()
        expect(page.get_by_role("status")).to_have_text("GitHub works.")

    open_page(page, "Channels")
    page.get_by_role("link", name="#dev").click()
    page.get_by_label("Paused").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="#dev")).to_contain_text("Paused")

    page.emulate_media(color_scheme="dark")
    open_page(page, "History")
    expect(page.locator("main li")).to_contain_text(["live → paused", "Connection saved"])


def test_on_a_phone_an_admin_invites_an_approver_who_then_joins(visit, chen):
    page = visit(chen, "/w/acme/me/")
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="Menu").click()
    open_page(page, "Members")
    page.get_by_role("link", name="Invite").click()
    page.get_by_label("Who is it for?").fill("Eve")
    page.get_by_label("Approver").check()
    page.get_by_role("button", name="Make the link").click()
    link = page.get_by_label("Link").input_value()
    page.get_by_role("button", name="Menu").click()
    page.locator("summary", has_text="Chen").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert_accessible(page)

    page.goto(link)
    page.get_by_label("Username").fill("eve")
    for field in page.get_by_label("Password").all():
        field.fill("a long new password")
    page.get_by_role("button", name="Create the account").click()

    page.get_by_role("button", name="Menu").click()
    open_page(page, "Approvals")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
