"""From a Slack request, through a plan and its approval, to a real commit and one pull request."""

from integrations.process import sandbox
from tests.fakes.claude import FakeClaude, uses
from tests.fakes.github import FakeGitHub
from tests.fakes.slack import BEN, CY, FakeSlack
from tests.handlers.plan.script import REPORT, plan, set_timeout
from tests.support.code import FILES
from tests.support.needs import need
from tests.support.relay import Relay
from tests.support.repos import Origin

CHECK = ["python3", "-c", "from shop.auth import login; assert login('ana') == 60"]
SCRIPT = {
    "Reading": [{"to_relay": 1.0, "requests": [{"kind": "code_task", "confidence": 0.95}]}],
    "Plan": [uses("read_file", path="shop/auth.py", first_line=1), plan()],
    "Report": [set_timeout(), REPORT],
}


def test_a_slack_request_becomes_one_draft_pull_request(tmp_path):
    need(not sandbox.problem(), "bubblewrap")
    origin = Origin(tmp_path / "api.git")
    base = origin.commit(FILES)
    with (
        FakeSlack(rate_limits=False) as slack,
        FakeClaude(lambda asked: SCRIPT[asked.shape][asked.turn]) as claude,
        FakeGitHub() as github,
        Relay(
            tmp_path / "home", **slack.env, ANTHROPIC_BASE_URL=claude.url, GITHUB_API_URL=github.url
        ) as relay,
    ):
        hosted = github.add_repo("acme/api", bare=origin.path)
        settings = {"url": str(origin.path), "github": "acme/api", "check_command": CHECK}
        relay.python(
            "workspace = Workspace.objects.create(slug='acme', name='Acme');"
            f"workspace.repos.create(name='api', **{settings})"
        )
        keys = {"ANTHROPIC_API_KEY": claude.api_key, "GITHUB_TOKEN": github.token}
        for service in "slack", "claude", "github":
            relay.run("connect", service, "--workspace", "acme", **keys)
        relay.serve()
        slack.hook = f"{relay.url}/hooks/acme/slack"
        slack.wait_for_reply(slack.say("@Relay help", user=BEN))
        relay.python("Person.objects.filter(name='Ben').update(is_approver=True)")

        request = slack.say("@Relay make sessions last an hour")
        card = slack.wait_for_reply(request, "Waiting for an approver")
        slack.click(card, "Approve", user=CY)
        slack.wait_for(lambda: slack.told_privately(CY))
        assert (origin.branches, hosted.pulls) == (["main"], [])

        click = slack.click_payload(card, "Approve", user=BEN)
        for _ in range(2):
            slack.deliver(click)
        report = slack.wait_for_reply(request, "I pushed")

        [pull] = hosted.pulls
        branch = pull["head"]["ref"]
        assert (pull["draft"], pull["base"]["ref"]) == (True, "main")
        assert origin.branches == ["main", branch] and branch.startswith("relay/")
        assert origin.git("rev-parse", "main", f"{branch}~1").split() == [base, base]
        assert "SESSION_TIMEOUT = 60" in origin.git("show", f"{branch}:shop/auth.py")
        assert "[skip ci]" in origin.git("log", "-1", branch)
        for words in "Approved by Ben", request.ts.replace(".", ""), "passed in the sandbox":
            assert words in pull["body"]
        assert pull["html_url"] in report.text
        assert not any(secret in relay.output for secret in (*keys.values(), "last an hour"))
