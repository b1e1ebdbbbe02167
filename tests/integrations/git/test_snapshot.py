from datetime import UTC, datetime
from string import punctuation

import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.errors import Permanent
from integrations.git import secrecy
from integrations.git.snapshot import clean_path
from tests.support.repos import Link

MATERIAL = "hunter2" + "A" * 57
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{'B' * 64}\n" * 9 + f"{MATERIAL}\n"
SECRETS = {
    ".env": "PASSWORD=hunter2",
    "deploy/.ENV.production": "PASSWORD=hunter2",
    "prod.env": "PASSWORD=hunter2",
    "tls/server.pem": "hunter2",
    "home/.ssh/config": "hunter2",
    "config/secrets.yml": "password: hunter2",
    "secrets/database": "hunter2",
    "notes.txt": KEY,
    "robot.json": '{"private_key": "' + KEY.replace("\n", "\\n") + '"}',
}


def test_no_way_of_reading_shows_a_secret_file(snapshot_of, tmp_path):
    before = snapshot_of({"app.py": "", "notes.txt": KEY.replace("hunter2", "hunter2old")})
    after = snapshot_of({**SECRETS, "app.py": "hunter2 = None", "shortcut": Link(".env")})
    for path in [*SECRETS, "./.env", "shortcut"]:
        with pytest.raises(Permanent):
            after.read(path)
    assert [hit.path for hit in after.search(["hunter2"])] == ["app.py"]
    assert after.search(["hunter2"], under="notes.txt") == []
    assert after.diff(before).count("hunter2") == before.diff(after).count("hunter2") == 1
    (copy := tmp_path / "copy").mkdir()
    after.export(copy)
    assert sorted(path.name for path in copy.rglob("*")) == ["app.py", "shortcut"]


def test_code_about_secrets_stays_readable(snapshot_of):
    files = {
        "keys.py": 'if pem.startswith("-----BEGIN PRIVATE KEY-----"):\n    load(pem)',
        "secrets/store.py": "load()",
        "secrets.py": "load()",
        ".env.example": "load=1",
        "id_rsa.pub": "load",
    }
    snapshot = snapshot_of(files)
    assert {path: snapshot.read(path) for path in files} == files
    assert sorted(hit.path for hit in snapshot.search(["load"])) == sorted(files)


def test_tokens_in_ordinary_files_are_masked(snapshot_of):
    token = "ghp_" + "a1" * 18
    before = snapshot_of({"a.py": ""})
    after = snapshot_of({"a.py": f"key = '{token}'\ndb = 'postgres://app:hunter2@db/app'"})
    shown = [after.read("a.py"), after.diff(before), *(hit.text for hit in after.search(["="]))]
    assert all(secrecy.MASK in text for text in shown)
    assert not any(token in text or "hunter2" in text for text in shown)


def test_terms_and_paths_are_text_not_options_or_patterns(snapshot_of):
    snapshot = snapshot_of(
        {"a b/é:[x].py": "one\n--Help .*\r\n", "b.py": "other", "c.bin": b"\0.*"}
    )
    for term in ("--help", ".*"):
        [hit] = snapshot.search([term])
        assert (hit.path, hit.line, hit.text) == ("a b/é:[x].py", 2, "--Help .*")
    assert snapshot.search(["o"], under="*") == snapshot.search(["", " "]) == []
    assert snapshot.files("a b/") == ["a b/é:[x].py"]


def test_every_punctuation_mark_finds_only_itself(snapshot_of):
    snapshot = snapshot_of({"marks": "".join(f"a{mark}b\n" for mark in punctuation)})
    for mark in punctuation:
        assert [hit.text for hit in snapshot.search([f"a{mark}", "absent"])] == [f"a{mark}b"]


def test_the_log_narrows_by_time_path_author_and_ancestry(snapshot_of):
    old = snapshot_of({"a": "1"}, message="Old", when=datetime(2020, 1, 1, tzinfo=UTC))
    snapshot = snapshot_of({"b": "1"}, message="New for ENG-4\n\nWhy.", author="Bo")
    year = datetime(2021, 1, 1, tzinfo=UTC)
    for narrowing in ({"since": year}, {"paths": ["b"]}, {"author": "bo"}, {"after": old}):
        assert [commit.subject for commit in snapshot.log(**narrowing)] == ["New for ENG-4"]
    assert [commit.subject for commit in snapshot.log(until=year)] == ["Old"]


@given(st.lists(st.sampled_from(["..", ".", "", "a", ".git", ".GIT", "b\\c"]), max_size=5))
def test_a_clean_path_stays_inside_the_repo(parts):
    try:
        path = clean_path("/".join(parts))
    except Permanent:
        return
    assert path == "" or set(path.split("/")) == {"a"}


@given(st.lists(st.sampled_from(["\n", " ", "://a:b@", "xoxb-1234567890", "x"])).map("".join))
def test_masking_keeps_line_numbers(content):
    assert secrecy.mask(content).count("\n") == content.count("\n")
