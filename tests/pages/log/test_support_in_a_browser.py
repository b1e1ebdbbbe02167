from playwright.sync_api import expect

from tests.support.browser import assert_accessible


def test_support_finds_out_why_relay_said_nothing_and_flags_it(
    visit, workspace, decide, dara, chen
):
    channel = workspace.channels.create(source="slack", external_id="C12", name="#dev")
    thread = workspace.threads.create(channel=channel, external_id="1700000000.000100")
    decide("@Relay what changed today?", thread=thread)
    quiet = decide(
        "and the invoices?", thread=thread, in_thread=True, addressed=False, confidence=0.4
    )
    quiet.message.external_id = "1700000050.000200"
    quiet.message.save()
    decide("my salary", private=True)
    page = visit(dara, "/w/acme/log/")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(3)

    page.get_by_label("Route", exact=True).select_option("ignore")
    expect(rows).to_have_count(1)
    assert page.url.endswith("/log/?route=ignore")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 2

    page.go_back()
    expect(rows).to_have_count(3)
    expect(page.get_by_label("Route", exact=True)).to_have_value("")
    page.get_by_label("Route", exact=True).select_option("ignore")
    expect(page.get_by_role("status")).to_have_text("1 decision")
    rows.get_by_role("link").click()
    page.locator(".crumb").get_by_role("link", name="Log").click()
    expect(page.get_by_label("Route", exact=True)).to_have_value("ignore")
    page.get_by_role("link", name="Remove the filter").click()

    search = page.get_by_role("searchbox")
    search.fill("invoice")
    search.press("Enter")
    expect(rows).to_have_count(1)
    search.fill("https://acme.slack.com/archives/C12/p1700000099000300?thread_ts=1700000000.000100")
    search.press("Enter")
    expect(page.get_by_text("never read this message")).to_be_visible()
    assert_accessible(page)
    search.fill("https://acme.slack.com/archives/C12/p1700000050000200?thread_ts=1700000000.000100")
    search.press("Enter")
    expect(page.locator(".fired")).to_contain_text("is not addressed to Relay, and Relay is unsure")

    page.get_by_label("Note for the admins").fill("This was meant for Relay.")
    page.get_by_role("button", name="Flag", exact=True).click()
    expect(page.get_by_text("The admins have been told")).to_be_visible()
    assert_accessible(page)

    visit(chen, "/w/acme/overview/")
    expect(page.get_by_text(f"Dara flagged decision {quiet.pk}")).to_be_visible()
    page.locator(".chart a").last.click()
    page.get_by_role("link", name="Private message").click()
    page.get_by_role("button", name="Reveal").click()
    expect(page.get_by_text("my salary")).to_be_visible()
