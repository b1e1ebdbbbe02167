import pytest

from routing.models.actions import Run


@pytest.fixture
def add_action(workspace):
    def add(*command, name="check", **fields):
        fields = {"kind": "check", "command": list(command or ["true"]), **fields}
        return workspace.actions.create(name=name, **fields)

    return add


@pytest.fixture
def ask(chat):
    """Ask for an action in words that state all that was understood. Returns the decision."""

    def ask(action="check", *, text=None, by=None, repo="", **parameters):
        text = text or " ".join(["run", action, repo, *parameters.values()])
        understood = {"action": action, "repo": repo, "parameters": parameters}
        return chat.say(text, by=by, understood={"intent": "run_action", **understood})

    return ask


@pytest.fixture
def last_run():
    return lambda: Run.objects.latest("pk")
