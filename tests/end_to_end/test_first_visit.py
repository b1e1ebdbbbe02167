"""A newcomer's first minutes, in Chromium against a real `relay serve`."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, watched_page
from tests.support.relay import Relay

QUESTION = "what changed in api this week?"


def open_page(page, name):
    with page.expect_navigation():
        page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()
    assert_accessible(page)


def say(page, text):
    """Send a message in a new thread, and return its turn."""
    open_page(page, "Try")
    with page.expect_navigation():
        page.get_by_role("button", name="New thread").click()
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Message")).to_be_empty()
    return page.locator(".turn")


def test_set_up_delete_a_ticket_with_approval_and_raise_the_threshold(chromium, tmp_path):
    with Relay(tmp_path) as relay:
        relay.serve()
        with watched_page(chromium, relay.url) as page:
            page.goto(relay.setup_link)
            assert_accessible(page)
            page.get_by_label("Username").fill("ana")
            for field in page.get_by_label("Password").all():
                field.fill("a long new password")
            page.get_by_role("button", name="Create the account").click()
            open_page(page, "Sample tickets")
            expect(page.get_by_text("ENG-3", exact=True)).to_be_visible()

            expect(say(page, "delete ENG-3")).to_contain_text("Waiting for an approver")
            open_page(page, "Log")
            expect(page.get_by_role("row", name="delete ENG-3")).to_contain_text("pm_write")
            open_page(page, "Approvals")
            page.get_by_role("button", name="Approve").click()
            expect(page.locator("#detail").get_by_role("status")).to_have_text("Done")
            open_page(page, "Sample tickets")
            expect(page.get_by_text("ENG-4", exact=True)).to_be_visible()
            expect(page.get_by_text("ENG-3", exact=True)).to_have_count(0)

            expect(say(page, QUESTION)).to_contain_text("health check")
            open_page(page, "Workflow")
            page.get_by_label("Ask when unsure").fill("100%")
            with page.expect_navigation():
                page.get_by_role("button", name="Save").click()
            turn = say(page, QUESTION)
            expect(turn.locator(".route")).to_have_text("clarify")
            expect(turn).to_contain_text("Rule 4")

            turn.locator(".reply").get_by_role("button").first.click()
            expect(turn.last).to_contain_text("health check")
