"""People who type and click faster than their link carries it, in Chromium."""

from playwright.sync_api import expect

from routing.models import Approval, Message, Workspace

SLOW = {"offline": False, "latency": 700, "downloadThroughput": -1, "uploadThroughput": -1}


def slow_down(page):
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", SLOW)


def test_try_sends_each_message_and_each_tap_in_order(visit, ana, ask_to_delete):
    ask_to_delete("ENG-3"), ask_to_delete("ENG-4")
    page = visit(ana, "/w/acme/try/")
    slow_down(page)
    typed = ["comment on ENG-4: looks good", "close ENG-11", "close ENG-11"]

    for button in page.get_by_role("button", name="Cancel").element_handles():
        button.dispatch_event("click")
    for text in typed:
        page.get_by_label("Message").type(text)
        page.keyboard.press("Enter")

    expect(page.locator(".turn")).to_have_count(5)
    expect(page.get_by_label("Message")).to_be_empty()
    assert list(Message.objects.order_by("pk").values_list("text", flat=True))[2:] == typed
    assert set(Approval.objects.values_list("state", flat=True)) == {"withdrawn"}


def test_a_double_click_sends_a_form_once_and_a_reload_does_not_send_it_again(visit, root):
    page, posts = visit(root, "/workspaces/new/"), []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    slow_down(page)

    page.get_by_label("Name", exact=True).fill("Apex")
    button = page.get_by_role("button", name="Create the workspace")
    button.evaluate("button => { button.click(); setTimeout(() => button.click(), 200) }")
    expect(page.get_by_role("heading", name="Set up Apex")).to_be_visible()

    page.goto("/w/apex/settings/members/invite/")
    page.get_by_label("Who is it for?").fill("Eve")
    page.get_by_role("button", name="Make the link").click()
    expect(page.get_by_label("Link")).to_be_visible()
    page.wait_for_load_state()
    page.reload()

    assert len(posts) == 2 and Workspace.objects.get(slug="apex").one_time_links.count() == 1
