import os
import subprocess

import pytest

from integrations.errors import BadCredentials, NotFound, Permanent, Retryable
from integrations.git import BranchMoved, Mirror, Remote, WorkTree
from tests.fakes.git_host import GitHost
from tests.fakes.server import Answer, Fault


@pytest.fixture
def host(origin):
    origin.commit({"a.txt": "one"})
    with GitHost(origin.path.parent) as fake:
        yield fake


def hosted(tmp_path, host, *, name="api.git", token=GitHost.token):
    return Mirror(tmp_path / "mirror", Remote(f"{host.url}/{name}", token))


def edit(mirror, content="new"):
    tree = WorkTree(mirror.at())
    tree.write("b.txt", content)
    return tree.commit("Add b")


def test_a_refresh_follows_new_commits_deleted_branches_and_a_renamed_default(origin, mirror):
    origin.commit({"a.txt": "one"})
    origin.commit({"a.txt": "side"}, branch="side")
    mirror.refresh()
    origin.commit({"a.txt": "two"})
    origin.git("branch", "--delete", "--force", "side")
    origin.git("branch", "--move", "main", "trunk")
    mirror.refresh()
    assert (mirror.default_branch, mirror.at().read("a.txt")) == ("trunk", "two")
    assert mirror.find("side") is None


def test_a_branch_is_found_only_by_its_exact_name(mirror, snapshot_of):
    commit = snapshot_of({"a.txt": "one"}).id
    assert mirror.find("refs/heads/main") == commit
    assert mirror.find(f"refs/heads/x-g{commit[:7]}") is None


def test_an_empty_repo_says_so_and_works_once_it_has_a_commit(origin, mirror):
    mirror.refresh()
    with pytest.raises(NotFound, match="no commits"):
        mirror.at()
    origin.commit({"a.txt": "one"}, branch="develop")
    mirror.refresh()
    assert mirror.default_branch == "develop"


def test_a_working_copy_is_left_alone_and_its_unsaved_work_is_not_read(tmp_path, origin):
    origin.commit({"a.txt": "committed"})
    copy = tmp_path / "copy"
    origin.git("clone", "--quiet", ".", str(copy))
    (copy / "a.txt").write_text("unsaved")
    before = {path: path.stat().st_mtime_ns for path in copy.rglob("*")}
    mirror = Mirror(tmp_path / "mirror", Remote(str(copy)))
    mirror.refresh()
    assert mirror.at().read("a.txt") == "committed"
    assert {path: path.stat().st_mtime_ns for path in copy.rglob("*")} == before


def test_a_lock_left_by_a_power_cut_does_not_block_fetching(origin, mirror, snapshot_of):
    snapshot_of({"a.txt": "one"})
    lock = mirror.directory / "refs/heads/main.lock"
    lock.touch()
    os.utime(lock, (0, 0))
    assert snapshot_of({"a.txt": "two"}).read("a.txt") == "two"


def test_the_token_reaches_the_server_but_no_command_line_or_file(
    tmp_path, origin, host, monkeypatch
):
    commands, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda argv, **options: commands.append(argv) or start(argv, **options)
    )
    mirror = hosted(tmp_path, host)
    mirror.refresh()
    mirror.push(edit(mirror), branch="relay/b")
    assert origin.git("show", "relay/b:b.txt") == "new"
    kept = b"".join(path.read_bytes() for path in mirror.directory.rglob("*") if path.is_file())
    for secret in (host.token, host.basic):
        assert secret not in f"{commands} {vars(mirror)} {kept}"


@pytest.mark.parametrize(
    ("options", "meaning"),
    [
        ({"token": "wrong"}, BadCredentials),
        ({"token": ""}, BadCredentials),
        ({"name": "x"}, NotFound),
    ],
)
def test_a_failed_fetch_says_why(tmp_path, host, options, meaning):
    with pytest.raises(meaning):
        hosted(tmp_path, host, **options).refresh()


def test_a_redirect_is_not_followed(tmp_path, host):
    host.misbehave(Fault(Answer("", 301, {"Location": f"{host.url}/elsewhere.git/info/refs"})))
    with pytest.raises(Permanent, match="moved"):
        hosted(tmp_path, host).refresh()
    assert len(host.calls) == 1


def test_a_fetch_that_hangs_is_ended(tmp_path, host):
    host.misbehave(Fault(Answer("", 500), delay=3))
    with pytest.raises(Retryable, match="did not finish"):
        hosted(tmp_path, host).refresh(timeout=0.3)


@pytest.mark.parametrize("url", ["https://me:token@example.com/a", "git@host:a/b", "-x", "../a"])
def test_other_kinds_of_address_are_refused(url):
    with pytest.raises(Permanent):
        Remote(url)


def test_a_push_runs_no_hook_and_can_be_repeated(tmp_path, origin, mirror, snapshot_of):
    snapshot_of({"a.txt": "one"})
    hook = mirror.directory / "hooks" / "pre-push"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    commit = edit(mirror)
    assert not mirror.branch_holds("relay/b", commit)
    for _ in range(2):
        mirror.push(commit, branch="relay/b")
    mirror.refresh()
    assert mirror.branch_holds("relay/b", commit)


def test_no_push_goes_to_the_default_branch_or_over_other_work(origin, mirror, snapshot_of):
    snapshot_of({"a.txt": "one"})
    with pytest.raises(Permanent, match="only to its own"):
        mirror.push(edit(mirror), branch="main")
    theirs = origin.commit({"c.txt": "theirs"}, branch="relay/b")
    with pytest.raises(BranchMoved):
        mirror.push(edit(mirror), branch="relay/b")
    assert origin.git("rev-parse", "relay/b") == theirs


@pytest.mark.parametrize("revision", ["--all", "HEAD:.env", "main..main", "", "nope", "a\0"])
def test_only_a_commit_can_be_named(mirror, snapshot_of, revision):
    snapshot_of({".env": "KEY=1"})
    with pytest.raises(NotFound):
        mirror.at(revision)


def test_a_push_to_a_working_copy_runs_none_of_its_hooks_and_changes_no_file(tmp_path, origin):
    origin.commit({"a.txt": "one"})
    copy, ran = tmp_path / "copy", tmp_path / "ran"
    origin.git("clone", "--quiet", "-c", "receive.denyCurrentBranch=updateInstead", ".", str(copy))
    (copy / ".git/hooks").mkdir(exist_ok=True)
    for name in "pre-receive", "update", "post-receive", "post-update", "reference-transaction":
        hook = copy / ".git/hooks" / name
        hook.write_text(f"#!/bin/sh\ntouch {ran}\n")
        hook.chmod(0o755)
    mirror = Mirror(tmp_path / "mirror", Remote(str(copy)))
    mirror.refresh()
    commit = edit(mirror)
    mirror.push(commit, branch="relay/b")
    assert origin.git("-C", str(copy), "rev-parse", "relay/b") == commit
    assert not ran.exists()

    origin.git("-C", str(copy), "switch", "--quiet", "--create", "relay/open")
    with pytest.raises(Permanent, match="checked out"):
        mirror.push(commit, branch="relay/open")
    assert not (copy / "b.txt").exists()
