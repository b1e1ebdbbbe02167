import shutil

import pytest

from routing.models import Repo, SavedAction
from routing.workspaces import repos, sample


@pytest.fixture
def workspace(db):
    return sample.create()


def run(chat, action, **understood):
    text = " ".join(["run", action, *understood.get("parameters", {}).values()])
    return chat.say(text, understood={"intent": "run_action", "action": action, **understood})


def test_the_repos_have_code_and_history(workspace):
    for name, path in ("api", "shop/auth.py"), ("web", "src/login.js"):
        snapshot = repos.mirror(workspace.repos.get(name=name)).at()
        assert "login" in snapshot.read(path)
        assert len(snapshot.log()) >= 5


def test_making_it_again_keeps_what_was_changed_and_restores_what_is_missing(workspace):
    head = repos.mirror(workspace.repos.get(name="api")).at().id
    workspace.actions.filter(name="ship").update(timeout=7)
    workspace.actions.filter(name="build").delete()

    assert sample.create() == workspace
    assert (Repo.objects.count(), SavedAction.objects.count()) == (2, 5)
    assert workspace.connections.count() == 1
    assert workspace.actions.get(name="ship").timeout == 7
    assert repos.mirror(workspace.repos.get(name="api")).at().id == head


def test_a_repo_that_took_a_sample_name_gets_no_command(workspace):
    workspace.actions.all().delete()
    workspace.repos.filter(name="api").update(url="https://git.example/someone/api")
    assert not sample.create().actions.exists()


@pytest.mark.parametrize(
    ("action", "repo", "output"),
    [
        ("check", "", "Ran 6 tests"),
        ("check", "web", "Ran 2 tests"),
        ("build", "", "Built dist/api"),
    ],
)
def test_build_and_check_run_at_once(chat, action, repo, output):
    assert run(chat, action, repo=repo).outcome == "act"
    assert "**succeeded**" in chat.replies[-1]
    assert output in chat.replies[-1]


@pytest.mark.parametrize(
    ("action", "parameters", "made"),
    [
        ("upload", {}, "uploads/api.zip"),
        ("ship", {"environment": "Production"}, "production/api/shop/auth.py"),
        ("release", {}, "releases/api/1.0.0.zip"),
        ("release", {"version": "v2.1.0"}, "releases/api/2.1.0.zip"),
    ],
)
def test_the_others_do_real_work_once_approved(chat, bo, settings, action, parameters, made):
    made = settings.RELAY_HOME / "sample/shipped" / made
    assert run(chat, action, parameters=parameters).guard == "action_needs_approval"
    assert not made.exists()
    chat.tap("Approve", by=bo)
    assert made.exists()


def test_the_actions_follow_their_repos_into_another_home(workspace, chat, bo, settings, tmp_path):
    old, settings.RELAY_HOME = settings.RELAY_HOME, tmp_path / "restored"
    shutil.copytree(old / "sample", settings.RELAY_HOME / "sample")
    workspace.repos.filter(name="api").update(url=str(settings.RELAY_HOME / "sample/api.git"))

    run(chat, "upload")
    chat.tap("Approve", by=bo)

    assert (settings.RELAY_HOME / "sample/shipped/uploads/api.zip").exists()
    assert not (old / "sample/shipped").exists()
