"""`relay doctor --live` and its button, against fakes that work and fakes with planted faults."""

from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from integrations.claude import OPUS
from relay.ops import doctor as checks
from tests.fakes.claude import NO_CREDIT, fails, play_along, says
from tests.fakes.clickup import FakeClickUp
from tests.fakes.git_host import GitHost
from tests.fakes.linear import FakeLinear, failure
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, BEN
from tests.support import trackers
from tests.support.code import claude, github, hosted, origin, repo
from tests.support.slack import person_of, slack

__all__ = ["claude", "github", "hosted", "origin", "repo", "slack"]

CLOSE = {
    "kind": "change",
    "quote": "close ENG-1",
    "tickets": ["ENG-1"],
    "changes": [{"field": "status", "mode": "set", "value": "close"}],
    "confidence": 0.9,
}


@pytest.fixture
def site(workspace, settings, monkeypatch, slack, claude, github, hosted):
    """Every service, connected and working."""
    monkeypatch.setattr("routing.understand.warm_up", lambda: None)
    monkeypatch.setattr("integrations.process.sandbox.problem", lambda: "")
    monkeypatch.setattr("routing.services.slack.live.sleep", lambda seconds: slack.tell())
    person_of(workspace, BEN, is_admin=True)
    claude.respond = {"to_relay": 1.0, "requests": [CLOSE]}
    hosted.add_branch("fix")
    hosted.add_pull(head="fix")
    hosted.finish(hosted.add_run(), "success", log="All is well.")
    with FakeLinear() as linear, FakeClickUp() as clickup:
        for tracker in linear, clickup:
            trackers.point_at(tracker, settings)
            tracker.add_ticket("The merger with Initech")
            trackers.connect(tracker, workspace)
        fakes = {"slack": slack, "claude": claude, "github": github, "hosted": hosted}
        yield SimpleNamespace(linear=linear, clickup=clickup, workspace=workspace, **fakes)


def doctor(*arguments):
    output = StringIO()
    try:
        call_command("doctor", *arguments, stdout=output)
    except CommandError:
        assert "\nFAIL" in output.getvalue()
    else:
        assert "\nFAIL" not in output.getvalue()
    return output.getvalue()


def problems(report):
    return [line for line in report.splitlines() if line.startswith(("FAIL", "warn"))]


def kept(tracker):
    return [ticket.title for ticket in tracker.tickets if not ticket.deleted]


def test_a_working_site_passes_and_is_left_as_it_was(site, origin):
    report = doctor("--live", "--ticket")

    assert problems(report) == []
    for step in (
        "as an event",
        "delete the DM",
        "call a tool",
        "read a CI log of acme/api",
        "be allowed to push",
    ):
        assert any(line.startswith("ok") and line.endswith(step) for line in report.splitlines())
    [dm] = site.slack.posts
    assert (dm.channel, dm.deleted, len(dm.earlier_texts)) == (site.slack.dm(BEN), True, 1)
    for tracker in site.linear, site.clickup:
        assert (len(tracker.tickets), kept(tracker)) == (2, ["The merger with Initech"])
    assert {call.method for call in site.github.calls} == {"GET"}
    assert not list(origin.path.glob("refs/heads/relay/*"))
    assert site.workspace.model_calls.count() == len(site.claude.trials + site.claude.requests)
    assert "Initech" not in report and "Ben" not in report


def test_messages_that_arrived_earlier_do_not_vouch_for_slacks_events(site):
    site.slack.say("@Relay help")
    doctor("--live")
    site.slack.echo = False

    assert "did not reach Relay" in doctor("--live")


def test_without_consent_no_ticket_is_written_and_without_live_nothing_is_spent(site):
    assert problems(doctor()) == []
    assert (site.slack.posts, site.claude.trials) == ([], [])

    report = doctor("--live", "--workspace", "ACME", "--dm", ANA)

    assert "skip  Linear (acme): create a ticket: It needs your consent" in report
    assert len(site.linear.tickets) == len(site.clickup.tickets) == 1
    assert site.slack.posts[0].channel == site.slack.dm(ANA)
    assert "FAIL  Workspace other: There is none" in doctor("--live", "--workspace", "other")


def answers(service, on, answer, times=1):
    return lambda site: getattr(site, service).misbehave(Fault(answer), on=on, times=times)


def slack_refuses(method, error):
    return answers("slack", method, Answer({"ok": False, "error": error}))


def slack_lacks(scope):
    return lambda site: site.slack.tokens[site.slack.bot_token].scopes.remove(scope)


def claude_tries(reply, *, when=lambda asked: True):
    def respond(asked):
        return reply if when(asked) else play_along(asked)

    return lambda site: setattr(site.claude, "respond_to_trial", respond)


def github_lacks(permission):
    return lambda site: site.github.withheld.add(permission)


def ignore_clickup_changes(site):
    def choose(call):
        if call.method == "PUT" and "/task/" in call.path:
            return Fault(Answer({"id": call.path.rpartition("/")[2]}))
        return None

    site.clickup.choose_fault = choose


# How to plant each fault, and the words of the one line that must name it.
FAULTS = {
    "Slack's token is revoked": (
        lambda site: site.slack.revoke(site.slack.bot_token, tell=False),
        "FAIL  Slack (acme): sign in: Slack no longer accepts the bot token",
    ),
    "a needed scope is missing": (slack_lacks("im:write"), "lacks these scopes: im:write"),
    "the app is from before files": (slack_lacks("files:read"), "again: files:read, to read"),
    "the app's DMs are off": (
        slack_refuses("chat.postMessage", "messages_tab_disabled"),
        "post a DM: Slack refused: messages_tab_disabled",
    ),
    "Slack sends no events": (
        lambda site: setattr(site.slack, "echo", False),
        "come back as an event: Slack's event did not reach Relay",
    ),
    "the signing secret is another app's": (
        lambda site: setattr(site.slack, "signing_secret", "0" * 32),
        "/hooks/acme/slack and is verified, that Relay has the app's signing secret",
    ),
    "history does not show a post": (
        answers("slack", "conversations.history", Answer({"ok": True, "messages": []})),
        "find the DM again: Slack's history does not show it",
    ),
    "a long card cannot be updated": (
        slack_refuses("chat.update", "msg_too_long"),
        "update the DM: Slack refused: msg_too_long",
    ),
    "Claude's key is revoked": (
        lambda site: setattr(site.claude, "api_key", "sk-ant-another"),
        "did not accept the API key. Anthropic says: “Invalid API key.”",
    ),
    "the key needs a workspace": (
        lambda site: setattr(site.claude, "workspace_id", "wrkspc_01"),
        "needs the right Anthropic workspace ID",
    ),
    "a model is retired": (lambda site: site.claude.retired.add(OPUS), f"retired the model {OPUS}"),
    "the balance is empty": (claude_tries(fails(400, NO_CREDIT)), NO_CREDIT),
    "one schema is too complex": (
        claude_tries(fails(400, "Schema is too complex"), when=lambda asked: asked.shape == "Plan"),
        "Anthropic says: “Schema is too complex”",
    ),
    "a gateway drops the schema": (
        claude_tries(says("Hello!", checked=False)),
        "schemas: Claude's reply did not have the form",
    ),
    "the model misreads": (
        lambda site: site.claude.queue({"requests": [{"kind": "chit_chat"}]}),
        "read a message: claude-haiku-5-5 found no ticket work",
    ),
    "a gateway drops tools": (
        claude_tries(says({"text": "Which tool?"}), when=lambda asked: asked.tools),
        "call a tool: Claude did not use the tool",
    ),
    "Linear's key may only read": (
        answers("linear", "issueCreate", failure("Invalid scope: write required", "FORBIDDEN")),
        "FAIL  Linear (acme): create a ticket",
    ),
    "Linear's key may not delete": (
        answers("linear", "issueDelete", failure("Forbidden", "FORBIDDEN")),
        "Delete ENG-2 yourself.",
    ),
    "ClickUp ignores a change": (
        ignore_clickup_changes,
        "change the ticket: The change was accepted but not made: status, title.",
    ),
    "a proxy answers for ClickUp": (
        answers("clickup", "GET", Answer("<html>Sign in</html>"), times=9),
        "FAIL  ClickUp (acme): sign in",
    ),
    "GitHub's token has expired": (
        lambda site: setattr(site.github, "token", "github_pat_another"),
        "GitHub does not accept the token",
    ),
    "the token cannot see the repo": (
        lambda site: site.github.repos.clear(),
        "read acme/api: GitHub has no such thing, or the token cannot see it",
    ),
    "it cannot read pull requests": (github_lacks("pull_requests=read"), "pull_requests=read"),
    "it cannot read Actions": (github_lacks("actions=read"), "needs the permission actions=read"),
    "it cannot read statuses": (github_lacks("statuses=read"), "permission statuses=read"),
    "a proxy answers for GitHub": (
        answers("github", "/user", Answer("<html>Sign in</html>")),
        "sign in: Relay could not read the answer",
    ),
    "a repo is gone": (
        lambda site: site.workspace.repos.update(url=f"{site.hosted.bare}-gone"),
        "FAIL  Repo api (acme): fetch: There is no git repo at that address",
    ),
}


@pytest.mark.parametrize(("plant", "words"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_named_and_nothing_else_is_blamed(site, plant, words):
    plant(site)
    [line] = problems(doctor("--live", "--ticket"))
    assert words in line
    assert all(post.deleted for post in site.slack.posts)


def test_a_token_that_may_fetch_but_not_push_is_named(site, origin, settings):
    with GitHost(origin.path.parents[1]) as host:
        site.workspace.repos.update(url=f"{host.url}/{origin.path.parent.name}/api.git")
        site.workspace.connections.filter(service="github").update(secrets={"token": host.token})
        settings.GITHUB_API_URL = f"{host.url}/api/v3"
        pushes = Fault(Answer("Write access not granted.", 403))
        host.choose_fault = lambda call: pushes if "git-receive-pack" in str(call.query) else None
        report = doctor("--live")
    assert "ok    Repo api (acme): fetch" in report
    assert "warn  Repo api (acme): be allowed to push: The repo's server wants a token" in report


def test_the_connections_page_learns_what_the_check_found(site):
    broken = site.workspace.connections.exclude(problem="")
    site.claude.respond_to_trial = fails(400, NO_CREDIT)
    doctor("--live")
    assert NO_CREDIT in broken.get().problem
    site.claude.respond_to_trial = play_along
    doctor("--live")
    assert not broken.exists()


def test_at_the_cap_claude_is_not_called_and_not_called_broken(site):
    site.workspace.daily_spend_cap = 0
    site.workspace.save()
    assert "schemas: Today's spending cap is reached" in doctor("--live")
    assert (site.claude.trials, site.workspace.connections.exclude(problem="").count()) == ([], 0)


def test_a_ticket_whose_creation_was_not_confirmed_is_still_deleted(site):
    site.linear.misbehave(Fault(drop=True), on="issueCreate")
    assert problems(doctor("--live", "--ticket")) == []
    assert (len(site.linear.tickets), len(kept(site.linear))) == (2, 1)


def test_a_secret_that_a_service_quotes_back_is_not_in_the_report(site):
    site.github.token = secret = "plain0123456789"  # Of no shape that gives it away.
    site.workspace.connections.filter(service="github").update(secrets={"token": secret})
    site.github.misbehave(Fault(Answer({"message": f"Blocked: {secret}"}, 403)), on="/user")
    report = doctor("--live")
    assert "GitHub refused: Blocked: ***" in report and secret not in report


def test_the_button_runs_the_check_once_in_the_background(site, chen, client, worker):
    page, url = "/w/acme/settings/connections/", "/w/acme/settings/connections/live/"
    site.github.withheld.add("actions=read")
    client.force_login(chen.user)
    for _ in range(2):
        client.post(url, {"ticket": "on"})
    assert "Checking." in client.get(page).text and site.slack.posts == []

    worker.drain()

    shown = client.get(url).text
    assert "permission actions=read" in shown and "Finished. Steps that failed: 1." in shown
    assert "hx-get" not in shown
    assert len(site.linear.tickets) == 2
    assert site.workspace.audit_events.get(name="connections.checked").actor == chen


@pytest.mark.parametrize(("setting", "advised"), [("1\n", True), ("0\n", False)])
def test_the_doctor_gives_the_fix_where_apparmor_blocks_bubblewrap(
    workspace, monkeypatch, tmp_path, setting, advised
):
    bwrap = tmp_path / "bwrap"
    bwrap.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
    bwrap.chmod(0o755)
    (tmp_path / "restricted").write_text(setting)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(checks, "NAMESPACES_RESTRICTED", tmp_path / "restricted")
    [line] = problems(doctor())
    assert line.startswith("warn  Sandbox") and "Permission denied" in line
    assert ("apparmor_parser -r" in line) is advised
