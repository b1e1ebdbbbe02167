from playwright.sync_api import expect

from routing.services import github as github_service
from tests.fakes.github import FakeGitHub


def test_the_report_appears_and_the_badge_follows(visit, chen, workspace, worker, settings):
    with FakeGitHub() as github:
        settings.GITHUB_API_URL = github.url
        github_service.connect(workspace, token=github.token, actor=None)
        github.token = "github_pat_another"
        page = visit(chen, "/w/acme/settings/connections/")

        page.get_by_role("button", name="Run live check").click()
        expect(page.get_by_role("status")).to_contain_text("Checking.")
        worker.drain()

    report = page.get_by_role("region", name="Report")
    expect(report).to_contain_text("sign in: GitHub does not accept the token")
    expect(page.get_by_role("heading", name="GitHub")).not_to_contain_text("Connected")
    expect(page.get_by_role("button", name="Copy report")).to_be_visible()
