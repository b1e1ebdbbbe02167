import pytest

from routing.models import AuditEvent, Repo
from tests.support.repos import Origin

PAGE = "/w/acme/settings/repos/"
ON_GITHUB = {"name": "shop", "url": "https://github.example/acme/shop"}


@pytest.fixture(autouse=True)
def signed_in(client, chen, settings):
    settings.GITHUB_API_URL = "https://github.example/api/v3"
    client.force_login(chen.user, backend="django.contrib.auth.backends.ModelBackend")


@pytest.fixture
def origin(tmp_path):
    origin = Origin(tmp_path / "api.git")
    origin.commit({"app.py": ""})
    return origin


def test_a_repo_is_added_changed_and_removed_with_a_record_of_each(client, workspace, chen):
    channel = workspace.channels.create(source="slack", external_id="C1", name="eng")
    client.post(f"{PAGE}new/", ON_GITHUB | {"channels": channel.pk, "check_command": "make test"})
    repo = Repo.objects.get(channel=channel)
    assert (repo.github, repo.check_command, repo.allow_ci) == (
        "acme/shop",
        ["make", "test"],
        False,
    )

    client.post(f"{PAGE}{repo.pk}/", ON_GITHUB | {"aliases": "store, web shop"})
    client.post(f"{PAGE}{repo.pk}/remove/")
    added, changed, removed = AuditEvent.objects.filter(actor=chen).order_by("pk")
    assert (added.name, removed.name, Repo.objects.count()) == ("repo.added", "repo.removed", 0)
    assert changed.changes["aliases"] == [[], ["store", "web shop"]]


def test_a_local_path_needs_a_superuser_and_is_then_fetched(client, chen, origin, worker):
    fields = {"name": "api", "url": str(origin.path)}
    assert "superuser" in client.post(f"{PAGE}new/", fields).text
    assert not Repo.objects.exists()

    chen.user.is_superuser = True
    chen.user.save()
    assert "Fetching" in client.post(f"{PAGE}new/", fields, follow=True).text
    worker.drain()
    assert "<code>main</code> fetched" in client.get(PAGE).text


def test_fetch_now_shows_what_went_wrong(client, workspace, tmp_path, worker):
    repo = workspace.repos.create(name="api", url=str(tmp_path))
    client.post(f"{PAGE}{repo.pk}/fetch/")
    worker.drain()
    assert "There is no git repo at that address" in client.get(PAGE).text


def test_an_admins_edit_neither_sets_nor_clears_the_hosts_folders(client, workspace):
    repo = workspace.repos.create(**ON_GITHUB, check_dependencies=["/opt/tools"])
    answer = client.post(f"{PAGE}{repo.pk}/", ON_GITHUB | {"check_dependencies": "/etc"})
    assert (answer.status_code, Repo.objects.get().check_dependencies) == (302, ["/opt/tools"])


def test_an_admin_cannot_swap_the_code_that_a_command_runs_on_the_host(client, workspace):
    repo = workspace.repos.create(**ON_GITHUB)
    workspace.actions.create(name="check", repo=repo, command=["make"])
    swapped = ON_GITHUB | {"url": "https://github.example/someone/shop"}
    assert "superuser" in client.post(f"{PAGE}{repo.pk}/", swapped).text
    client.post(f"{PAGE}{repo.pk}/remove/")
    assert Repo.objects.get().url == ON_GITHUB["url"]


def test_a_folder_that_is_no_git_repo_is_refused(as_person, root, workspace, tmp_path):
    form = {"name": "api", "url": str(tmp_path)}

    assert "not a git repo" in as_person(root).post("/w/acme/settings/repos/new/", form).text
    assert not workspace.repos.exists()
