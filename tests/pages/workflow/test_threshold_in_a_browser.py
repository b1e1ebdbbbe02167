from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_an_admin_tries_thresholds_on_real_requests_and_saves_one(visit, workspace, decide, chen):
    decide("what changed today?", confidence=0.65)
    decide("and the invoices?", confidence=0.75, in_thread=True, addressed=False)
    decide("login?", confidence=0.45)
    page = visit(chen, "/w/acme/settings/workflow/")
    number, slider = page.get_by_label("Ask when unsure"), page.get_by_role("slider")
    summary, examples = page.locator("#summary"), page.locator("#examples tbody tr")

    slider.press("End")
    expect(summary).to_contain_text("At 1.00, 2 of 3 messages would change")
    expect(examples).to_contain_text(["and the invoices?", "what changed today?"])
    assert_accessible(page)

    box = page.locator("#histogram svg").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.9, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.4, box["y"] + 50, steps=10)
    page.mouse.up()
    expect(number).to_have_value("0.40")
    expect(summary).to_contain_text("1 would go ahead instead of a question")

    number.fill("1.5")
    expect(page.locator("#problem")).to_contain_text("1.5 is more than 1")
    number.fill("70%")
    expect(slider).to_have_value("0.7")
    expect(examples).to_have_count(1)
    expect(page.locator("#problem")).to_be_empty()
    workspace.refresh_from_db()
    assert workspace.threshold == 0.6

    page.get_by_role("button", name="Save").click()
    expect(summary).to_contain_text("replayed at the saved 0.70")
    workspace.refresh_from_db()
    assert workspace.threshold == 0.7


def test_a_refused_limit_is_in_sight_and_the_unsaved_threshold_is_kept(visit, chen):
    page = visit(chen, "/w/acme/settings/workflow/")
    page.get_by_label("Ask when unsure").fill("0.8")
    page.get_by_label("Daily spending cap").fill("plenty")
    page.get_by_role("button", name="Update limits").click()

    expect(page.locator(".errorlist")).to_be_in_viewport()
    expect(page.get_by_label("Daily spending cap")).to_be_focused()
    page.keyboard.press("Control+a")
    page.keyboard.type("5\n")

    expect(page.get_by_text("The threshold is not saved yet")).to_be_visible()
    expect(page.get_by_label("Ask when unsure")).to_have_value("0.8")
    chen.workspace.refresh_from_db()
    assert (chen.workspace.threshold, chen.workspace.daily_spend_cap) == (0.6, 5)
