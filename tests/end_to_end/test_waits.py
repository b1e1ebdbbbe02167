"""Each kind of wait, asked for in Slack, outlives a kill -9 and fires once."""

import pytest

from tests.fakes.github import FakeGitHub
from tests.fakes.linear import FakeLinear
from tests.fakes.slack import BEN, FakeSlack
from tests.support.relay import Relay, wait_for
from tests.support.repos import Origin

SET_UP = """
workspace = Workspace.objects.create(slug="acme", name="Acme")
workspace.repos.create(name="api", url={url!r}, github="acme/api")
workspace.actions.create(name="ship", kind="ship", command=["true"])
ben = workspace.people.create(name="Ben", is_approver=True)
workspace.identities.create(person=ben, source="slack", external_id={ben!r})
"""
# In place of sleeping through the half minute between two looks at GitHub.
LOOK_NOW = """
from django.utils import timezone
Job.objects.filter(kind="approval.execute", state="waiting").update(run_at=timezone.now())
"""
REQUESTS = (
    "close {} once CI passes",
    "close {} when PR 12 is merged",
    "close {} in 1 minute",
    "run ship, and once that has succeeded close {}",
)


@pytest.mark.timeout(400)
def test_each_kind_of_wait_fires_once_after_a_kill(tmp_path):
    origin = Origin(tmp_path / "api.git")  # The fake GitHub serves no git.
    origin.commit({"README.md": "API\n"})
    with (
        FakeSlack(rate_limits=False) as slack,
        FakeLinear() as linear,
        FakeGitHub() as github,
        Relay(
            tmp_path / "home", **slack.env, LINEAR_API_URL=linear.api_url, GITHUB_API_URL=github.url
        ) as relay,
    ):
        remote = github.add_repo("acme/api")
        checks, pull = remote.add_run(), remote.add_pull(head="fix", number=12)
        relay.python(SET_UP.format(url=str(origin.path), ben=BEN))
        keys = {"LINEAR_API_KEY": linear.key_of(linear.relay), "GITHUB_TOKEN": github.token}
        for service in "slack", "linear", "github":
            relay.run(
                "connect", service, "--workspace", "acme", LINEAR_ACCOUNT_IS_RELAY="yes", **keys
            )
        server = relay.serve()
        slack.hook = f"{relay.url}/hooks/acme/slack"
        tickets = [linear.add_ticket(f"Ticket {number}") for number in range(len(REQUESTS))]
        for request, ticket in zip(REQUESTS, tickets, strict=True):
            ask = slack.say(f"@Relay {request.format(ticket.key)}")
            card = slack.wait_for_reply(ask, "to confirm")
            slack.click(card, next(label for label in card.buttons if label.startswith("Confirm")))
            slack.wait_for_reply(ask, "Scheduled")

        relay.kill(server)
        assert linear.writes == []
        remote.finish(checks, "success")
        remote.merge(pull, remote.sha("main"))
        relay.python(LOOK_NOW)
        relay.serve()
        relay.start("worker")
        slack.click(card, next(label for label in card.buttons if "Approve" in label), user=BEN)

        wait_for(lambda: all(ticket.status == "Done" for ticket in tickets), seconds=120)
        relay.wait_until_idle()
        assert len(linear.writes) == len(tickets)
