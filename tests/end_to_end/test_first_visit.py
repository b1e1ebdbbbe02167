"""A newcomer's first minutes, in Chromium against a real `relay serve`."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, watched_page
from tests.support.relay import Relay

QUESTION = "what changed in api this week?"
MAX_TABS = 60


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


def tab_to(page, target):
    """Press Tab until the target has the focus, as someone with no mouse would."""
    expect(target).to_be_visible()
    for _ in range(MAX_TABS):
        if target.evaluate("target => target === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def follow(page, target):
    tab_to(page, target)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_from_set_up_to_an_emptied_went_wrong_tab_by_keyboard_alone(chromium, tmp_path):
    with Relay(tmp_path) as relay:
        relay.serve()
        with watched_page(chromium, relay.url) as page:
            keys, status = page.keyboard, page.locator("#detail").get_by_role("status")
            page.goto(relay.setup_link)
            tab_to(page, page.get_by_label("Username"))
            for text in "ana", "a long new password", "a long new password":
                keys.type(text)
                keys.press("Tab")
            follow(page, page.get_by_role("button", name="Create the account"))

            tab_to(page, page.get_by_role("button", name="delete ENG-3"))
            keys.press("Enter")
            keys.press("Enter")
            keys.type("delete ENG-7 and ENG-3\n")
            expect(page.get_by_role("button", name="Approve")).to_have_count(2)
            follow(page, page.get_by_role("link", name="Approvals"))
            keys.press("a")
            expect(status).to_have_text("Done")
            keys.press("j")
            expect(status).to_have_text("Waiting")
            keys.press("a")
            expect(status).to_have_text("Failed")

            follow(page, page.get_by_role("link", name="Went wrong 1"))
            expect(page.get_by_role("button", name="Retry")).to_have_count(0)
            keys.press("c")
            keys.type("It was gone already\n")
            expect(page.locator("#detail")).to_contain_text("Closed by ana: It was gone already")
            expect(page.locator(".count")).to_have_count(0)
            follow(page, page.get_by_role("link", name="Went wrong"))
            expect(page.get_by_role("heading", name="Nothing went wrong")).to_be_visible()
