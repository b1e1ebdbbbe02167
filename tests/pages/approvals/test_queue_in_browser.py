"""An approver's job, in Chromium."""

from playwright.sync_api import expect

from routing import approvals
from routing.models import Approval, Effect
from routing.services.sample import add_sample
from tests.support.repos import Origin

QUEUE = "/w/acme/approvals/"


def test_an_approver_works_through_the_queue_by_keyboard(visit, bo, ask_to_delete, worker):
    first, second = ask_to_delete("ENG-3"), ask_to_delete("ENG-4")
    page = visit(bo, QUEUE)
    detail, count = page.locator("#detail"), page.locator("#waiting")

    page.keyboard.press("a")
    expect(detail.get_by_role("status")).to_have_text("Under way")
    worker.drain()
    expect(detail.get_by_role("status")).to_have_text("Done")
    expect(count).to_contain_text("1")

    page.keyboard.press("j")
    expect(detail.get_by_role("heading", level=2)).to_contain_text("ENG-4")
    page.keyboard.press("r")
    page.keyboard.type("Ask Dara first")
    page.keyboard.press("Enter")
    expect(detail).to_contain_text("Rejected by Bo: Ask Dara first")
    expect(count).to_be_empty()

    page.get_by_role("link", name="History").click()
    expect(page.locator(".rows .badge")).to_have_text(["Rejected", "Done"])
    states = dict(Approval.objects.values_list("pk", "state"))
    assert states == {first.pk: "approved", second.pk: "rejected"}


def test_changes_arrive_without_moving_a_row_or_losing_what_is_typed(visit, ana, bo, ask_to_delete):
    first, second = ask_to_delete("ENG-3"), ask_to_delete("ENG-4")
    page = visit(bo, f"{QUEUE}{second.pk}/")
    row = page.locator(f"#row-{second.pk}")
    place = row.bounding_box()
    page.get_by_label("Reason").fill("half a thou")

    approvals.cancel(first, actor=ana)
    ask_to_delete("ENG-5")
    Approval.objects.filter(pk=second.pk).update(consent_from=ana, consented=True)

    expect(page.locator(".rows .badge")).to_have_text(
        ["Withdrawn", "Ticket change", "Ticket change"]
    )
    expect(page.locator("#detail")).to_contain_text("Confirmed by Ana")
    assert row.bounding_box() == place
    expect(page.get_by_label("Reason")).to_have_value("half a thou")
    expect(page.get_by_label("Reason")).to_be_focused()


def test_on_a_phone_an_item_opens_is_resolved_and_back_returns_to_the_list(
    visit, bo, chat, ask_to_delete, worker
):
    ask_to_delete("ENG-3")
    chat.tap("Approve", by=bo)
    Effect.objects.update(state="unknown")
    page = visit(bo, f"{QUEUE}?tab=wrong")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#detail")).to_be_hidden()

    page.get_by_role("link", name="Delete ENG-3").click()
    expect(page.locator("#rows")).to_be_hidden()
    page.go_back()
    page.get_by_role("link", name="Delete ENG-3").click()
    page.get_by_role("button", name="It happened").click()
    expect(page.locator("#detail").get_by_role("status")).to_have_text("Under way")
    worker.drain()

    expect(page.locator("#detail").get_by_role("status")).to_have_text("Done")


def test_a_plan_is_sent_back_and_its_new_version_opened(
    visit, bo, chat, workspace, worker, tmp_path
):
    add_sample(workspace)
    origin = Origin(tmp_path / "api.git")
    origin.commit({"login.py": "def login(): ..."})
    workspace.repos.create(name="api", url=str(origin.path))
    chat.say("fix the login in api", understood={"intent": "code_task", "repo": "api"})
    page = visit(bo, QUEUE)

    page.get_by_label("Reason").fill("Keep the old cookie name")
    page.get_by_role("button", name="Ask for changes").click()
    expect(page.locator("#detail")).to_contain_text("Relay is working on it")
    worker.drain()
    page.get_by_role("link", name="Open the newer version").click()

    expect(page.locator("#detail").get_by_role("status")).to_have_text("Waiting")
    expect(page.locator("#detail")).to_contain_text("Keep the old cookie name")
