import pytest

from tests.support.chat import Chat
from tests.support.code import claude, github, hosted, origin, repo, tracker  # noqa: F401


@pytest.fixture
def ask(chat):
    def ask(text, kind="code", *, understood=(), **options):
        request = {"intent": "question", "question_kind": kind, **dict(understood)}
        chat.say(text, understood=request, **options)
        return chat.replies[-1]

    return ask


@pytest.fixture
def deploy(workspace, repo, bo, worker):  # noqa: F811
    """Really run an action for Bo, in a channel of his own."""
    environment = {"name": "environment", "choices": ["staging", "production", "canary"]}
    for name, command in [("deploy", "true"), ("rollback", "true"), ("ship", "false")]:
        fields = {"command": [command], "parameters": [environment], "needs_approval": False}
        workspace.actions.create(name=name, kind="ship", repo=repo, **fields)
    channel = workspace.channels.create(source="try", external_id="releases")

    def run(environment, action="deploy", **fields):
        chat = Chat(bo, worker)
        chat.thread.channel = channel
        chat.thread.save()
        asked = {
            "intent": "run_action",
            "action": action,
            "parameters": {"environment": environment},
        }
        decision = chat.say(f"{action} {environment}", understood=asked, **fields)
        return decision.runs.first()

    return run
