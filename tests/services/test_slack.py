import pytest
from django.core.management import CommandError, call_command

from routing.models import Workspace
from routing.services import registry
from tests.fakes.slack import ANA, FakeSlack


@pytest.fixture
def slack(settings):
    with FakeSlack() as fake:
        settings.SLACK_API_URL = fake.api_url
        yield fake


@pytest.fixture
def connect(slack, workspace, monkeypatch):
    def run(slug="acme", **changes):
        for name, value in (slack.socket_env | changes).items():
            monkeypatch.setenv(name, value)
        return call_command("connect", "slack", "--workspace", slug)

    return run


def test_tokens_are_taken_as_people_paste_them(slack, workspace, connect):
    said = connect(SLACK_BOT_TOKEN=f" “{slack.bot_token}”\n", SLACK_SIGNING_SECRET="")

    assert "Socket Mode" in said and "/invite @Relay" in said
    stored = workspace.connections.get().secrets
    assert stored == {"bot_token": slack.bot_token, "app_token": slack.app_token}


def test_a_wrong_credential_is_refused_with_the_reason(slack, workspace, connect):
    for changes, reason in [
        ({"SLACK_BOT_TOKEN": slack.user_token(ANA)}, "That is a person's own token"),
        ({"SLACK_BOT_TOKEN": slack.app_token}, "That is an app-level token"),
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "does not accept the token"),
        ({"SLACK_BOT_TOKEN": "xoxb-1…2"}, "Copy it again"),
        ({"SLACK_BOT_TOKEN": "xoxe.xoxb-1"}, "token rotation"),
        ({"SLACK_BOT_TOKEN": ""}, "SLACK_BOT_TOKEN"),
        ({"SLACK_APP_TOKEN": slack.bot_token}, "That is a bot token"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, "connections:write"),
        ({"SLACK_APP_TOKEN": "", "SLACK_SIGNING_SECRET": ""}, "SLACK_SIGNING_SECRET"),
        ({"SLACK_SIGNING_SECRET": slack.bot_token}, "That is a token"),
    ]:
        with pytest.raises(CommandError, match=reason):
            connect(**changes)
    assert not workspace.connections.exists()


def test_a_persons_token_is_known_by_slacks_answer_whatever_it_looks_like(slack, connect):
    slack.tokens["xoxb-disguised"] = slack.tokens[slack.user_token(ANA)]

    with pytest.raises(CommandError, match="That is a person's own token"):
        connect(SLACK_BOT_TOKEN="xoxb-disguised")


def test_every_missing_scope_is_named(slack, connect):
    slack.tokens[slack.bot_token].scopes -= {"users:read", "im:write"}

    with pytest.raises(CommandError, match="im:write, users:read"):
        connect()


def test_two_workspaces_cannot_share_one_apps_socket(connect):
    Workspace.objects.create(slug="other", name="Other")
    connect()
    connect()

    with pytest.raises(CommandError, match="split the messages"):
        connect("other")


def test_a_revoked_app_token_is_found_by_the_test_button(slack, workspace, connect):
    connect()
    assert registry.get("slack").probe(workspace.connections.get()) == ""

    slack.revoke(slack.app_token, tell=False)

    assert "connections:write" in registry.get("slack").probe(workspace.connections.get())
