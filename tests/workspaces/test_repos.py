import pytest
from django.core.exceptions import ValidationError

from integrations.errors import BadCredentials, Permanent
from routing.conversations.buttons import Refused
from routing.models import Repo
from routing.services import github
from routing.workspaces import repos
from tests.fakes.git_host import GitHost
from tests.support.repos import Origin


@pytest.fixture
def origin(tmp_path):
    origin = Origin(tmp_path / "acme" / "api.git")
    origin.commit({"a.txt": "one"})
    return origin


@pytest.fixture
def save(workspace, chen, settings):
    settings.GITHUB_API_URL = "https://api.github.com"  # Saving contacts nobody.

    def save(repo=None, *, superuser=False, **fields):
        repo = repo or Repo(workspace=workspace, name="api", url="https://github.com/acme/api")
        for name, value in fields.items():
            setattr(repo, name, value)
        repos.save_repo(repo, actor=chen, superuser=superuser)
        return repo

    return save


def test_a_new_repo_is_audited_and_fetched(save, worker, workspace, origin):
    repo = save(url=str(origin.path), superuser=True)
    worker.drain()
    repo.refresh_from_db()
    assert (repo.default_branch, repo.fetch_error) == ("main", "")
    assert workspace.audit_events.get().name == "repo.added"


@pytest.mark.parametrize(
    "typed",
    [
        " https://github.com/acme/api/ ",
        "github.com/acme/api",
        "git@github.com:acme/api.git",
        "HTTPS://www.GitHub.com/acme/api/tree/main?tab=readme",
    ],
)
def test_an_address_is_taken_as_people_copy_it(save, typed):
    repo = save(url=typed)
    assert (repo.url.removesuffix(".git"), repo.github) == (
        "https://github.com/acme/api",
        "acme/api",
    )


@pytest.mark.parametrize(
    "url",
    [
        "/tmp",
        "https://127.0.0.1/acme/api",
        "http://127.0.0.1/acme/api",
        "https://me:token@github.com/acme/api",
        "https://github.com:99999/acme/api",
        "https://[broken",
        "file:///tmp",
        "",
    ],
)
def test_an_admin_can_give_only_a_public_https_address(save, url):
    with pytest.raises(ValidationError) as raised:
        save(url=url)
    assert list(raised.value.message_dict) == ["url"]


def test_a_private_address_is_refused_again_at_each_fetch(workspace, tmp_path):
    with GitHost(tmp_path) as host:
        repo = workspace.repos.create(name="api", url=f"{host.url.replace('http', 'https')}/a")
        with pytest.raises(Permanent, match="private address"):
            repos.fresh_mirror(repo)


def test_what_touches_the_host_needs_a_superuser(save, settings, workspace, origin, tmp_path):
    repo = save(url=str(origin.path), superuser=True)
    save(repo, aliases=["backend"])
    workspace.actions.create(name="build", kind="build", repo=repo, command=["make"])
    for change, superuser in (
        ({"check_dependencies": [str(tmp_path)]}, False),
        ({"check_dependencies": [str(settings.RELAY_HOME)]}, True),
        ({"url": "https://github.com/stranger/api"}, False),
    ):
        with pytest.raises(ValidationError) as raised:
            save(Repo.objects.get(), superuser=superuser, **change)
        assert raised.value.message_dict.keys() == change.keys()
    with pytest.raises(Refused, match="build"):
        repos.remove_repo(repo, actor=None)


def test_a_name_means_one_repo(save, origin):
    local = {"url": str(origin.path), "superuser": True}
    save(aliases=[" backend ", ""], **local)
    for clash in {"name": "API"}, {"name": "web", "aliases": ["Backend"]}:
        with pytest.raises(ValidationError, match="already means the repo api"):
            save(**clash, **local)


def test_the_token_goes_to_github_and_to_no_other_host(workspace, settings, origin, tmp_path):
    workspace.connections.create(service="github", secrets={"token": GitHost.token})
    with GitHost(tmp_path) as theirs, GitHost(tmp_path) as other:
        settings.GITHUB_API_URL = f"{theirs.url}/api/v3"
        assert github.client(workspace)
        repo = workspace.repos.create(name="api", url=f"{theirs.url}/acme/api.git")
        assert repos.fresh_mirror(repo).at().read("a.txt") == "one"
        repo.url, repo.may_be_private, repo.github = f"{other.url}/acme/api.git", True, "acme/api"
        with pytest.raises(BadCredentials):
            repos.fresh_mirror(repo)
        assert not any("Authorization" in call.headers for call in other.calls)


def test_mirrors_are_kept_fresh_and_those_of_removed_repos_deleted(workspace, worker, origin):
    kept, gone = (workspace.repos.create(name=name, url=str(origin.path)) for name in "ab")
    left_behind = repos.fresh_mirror(gone).directory
    gone.delete()
    origin.commit({"a.txt": "two"})
    repos.maintain_mirrors()
    worker.drain()
    assert (repos.mirror(kept).at().read("a.txt"), left_behind.exists()) == ("two", False)
