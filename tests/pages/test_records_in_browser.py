"""Finding things again: in the log, the history, one's own requests and Django's admin."""

from playwright.sync_api import expect

from routing.models import User
from routing.workspaces import accounts, editing, members
from tests.support.decisions import record


def test_the_log_counts_its_matches_and_keeps_its_filters_on_the_way_back(visit, ana, dara):
    record(ana, "where is checkout?")
    record(ana, "who wrote checkout?")
    record(ana, "what changed today?")
    page = visit(dara, "/w/acme/log/?q=checkout")
    expect(page.get_by_text("2 decisions")).to_be_visible()

    page.get_by_role("link", name="who wrote checkout?").click()
    page.get_by_role("main").get_by_role("link", name="← Log").click()

    expect(page.get_by_role("searchbox")).to_have_value("checkout")
    expect(page.locator("tbody tr")).to_contain_text(["who wrote checkout?", "where is checkout?"])
    expect(page.get_by_text("what changed today?")).to_have_count(0)


def test_the_history_is_searched_and_reads_as_words(visit, workspace, chen):
    editing.change(workspace, {"retention_days": 30}, actor=chen)
    editing.change(workspace, {"name": "Acme Labs"}, actor=chen)
    page = visit(chen, "/w/acme/settings/history/")

    page.get_by_label("Search the history").fill("days")
    page.keyboard.press("Enter")

    expect(page.locator(".changes dt")).to_have_text(["Keep message text for (days)"])
    expect(page.locator(".changes dd")).to_have_text(["90 → 30"])


def test_an_earlier_thread_and_how_its_request_ended_can_be_found(visit, ana):
    record(ana, "where is checkout?")
    record(ana, "what changed today?")
    page = visit(ana, "/w/acme/try/")

    page.get_by_role("link", name="Threads").click()
    page.get_by_role("link", name="where is checkout?").click()
    expect(page.locator(".turn")).to_contain_text(["where is checkout?"])

    page.get_by_role("link", name="Your requests").click()
    expect(page.get_by_role("listitem").filter(has_text="checkout")).to_contain_text("Answered")


def test_a_reset_link_is_revoked_and_an_invite_can_be_left_unspent(visit, ana, chen):
    accounts.issue_reset(ana, actor=chen)
    page = visit(chen, "/w/acme/settings/members/")
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("The link is revoked.")).to_be_visible()

    page.goto(members.invite(name="Eve", roles=[], actor=chen))
    page.get_by_role("button", name="Sign out and make a new account").click()

    expect(page.get_by_role("button", name="Create the account")).to_be_visible()
    assert [link.name for link in members.open_links(chen.workspace)] == ["Eve"]


def test_djangos_admin_lists_names_and_leads_to_the_console(visit, ana, bo, chen):
    User.objects.filter(pk=chen.user_id).update(is_superuser=True)
    record(ana, "my salary?", private=True)
    record(bo, "what changed today?")
    page = visit(chen, "/admin/routing/decision/")

    page.locator("#searchbar").fill("Ana")
    page.keyboard.press("Enter")
    expect(page.locator("#result_list tbody tr")).to_contain_text(["Ana"])
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    expect(page.get_by_text("my salary?")).to_have_count(0)

    page.get_by_role("link", name="Open", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Decision")
