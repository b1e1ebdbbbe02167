import pytest

from integrations.errors import Permanent
from integrations.git import WorkTree
from tests.support.repos import Link


def test_edits_become_one_commit_that_keeps_modes_and_line_ends(snapshot_of, mirror, origin):
    files = {"run.sh": "echo a\n", "dos.txt": "a\r\nb\r\n", "old.txt": "x", "same.txt": "x"}
    tree = WorkTree(snapshot_of(files))
    tree.write("run.sh", "echo b\n")
    tree.replace("dos.txt", "a\nb", "a\nc\nb")
    tree.write("./new/deep.txt", "é")
    tree.delete("old.txt")
    assert [hit.path for hit in tree.current.search(["echo b"])] == ["run.sh"]
    assert tree.changed() == ["dos.txt", "new/deep.txt", "old.txt", "run.sh"]

    mirror.push(tree.commit("Tidy up"), branch="relay/tidy")
    assert origin.git("log", "--format=%an %s", "main..relay/tidy") == "Relay Tidy up"
    assert origin.git("ls-tree", "relay/tidy", "run.sh").startswith("100755")
    assert origin.git("show", "relay/tidy:dos.txt") == "a\r\nc\r\nb"


def test_no_edit_leaves_the_tree_or_touches_git_or_a_secret(snapshot_of, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    tree = WorkTree(snapshot_of({"link": Link(str(outside)), "src/a.py": "x", ".env": "x"}))
    for path in (
        *("../x", "src/../../x", f"{outside}/x", "link", "link/x", "src", "src/a.py/x", "", ".env"),
        *(".git/config", "src/.GIT/hooks/x", "git~1/config", ".git /x", ".g\u200cit/x", "a\nb"),
    ):
        with pytest.raises(Permanent):
            tree.write(path, "y")
        with pytest.raises(Permanent):
            tree.delete(path)
    assert (tree.changed(), list(outside.iterdir())) == ([], [])


@pytest.mark.parametrize("old", ["", "x", "missing"])
def test_a_replacement_must_be_unambiguous(snapshot_of, old):
    with pytest.raises(Permanent, match="must occur once"):
        WorkTree(snapshot_of({"a": "x x"})).replace("a", old, "y")


def test_editing_does_not_damage_what_it_could_not_show(snapshot_of):
    line = "url = 'redis://app:hunter2@cache'\n"
    tree = WorkTree(snapshot_of({"a.py": f"{line}n = 1\n", "latin.txt": b"caf\xe9 1"}))
    with pytest.raises(Permanent, match="hidden value"):
        tree.write("a.py", tree.current.read("a.py"))
    with pytest.raises(Permanent, match="not UTF-8"):
        tree.replace("latin.txt", "1", "2")
    tree.replace("a.py", "n = 1", "n = 2")
    assert tree.current.read_unmasked("a.py").decode() == f"{line}n = 2\n"


def test_a_new_script_is_executable(snapshot_of):
    tree = WorkTree(snapshot_of({"a": ""}))
    tree.write("bin/migrate", "#!/usr/bin/env python\n")
    tree.write("lib.rs", "#![no_std]\n")
    assert [tree.current.entries[path][0] for path in tree.changed()] == ["100755", "100644"]


def test_one_crlf_line_changes_no_other_line(snapshot_of):
    tree = WorkTree(snapshot_of(dict.fromkeys("ab", "one\ntwo\r\nthree\nfour\n")))
    tree.write("a", "one\ntwo\nthree\n4\n5\n")
    tree.replace("b", "two\nthree\nfour", "two\nthree\n4\n5")
    assert {tree.current.read(path) for path in "ab"} == {"one\ntwo\r\nthree\n4\n5\n"}


@pytest.mark.parametrize("path", ["data/old.csv", "data/new.csv"])
def test_a_file_under_git_lfs_is_refused_by_name(snapshot_of, path):
    tree = WorkTree(snapshot_of({".gitattributes": "*.csv filter=lfs\n", "data/old.csv": "oid"}))
    with pytest.raises(Permanent, match=f"{path} is kept in Git LFS"):
        tree.write(path, "a,b")
    tree.write("data/notes.txt", "fine")


def test_a_line_that_only_looks_secret_can_be_read_and_edited(snapshot_of):
    tree = WorkTree(snapshot_of({"en.json": '{\n  "forgotPassword": "Forgot it?"\n}\n'}))
    tree.write("en.json", tree.current.read("en.json").replace("Forgot it?", "Lost it?"))
    assert '"forgotPassword": "Lost it?"' in tree.current.read("en.json")


def test_a_revert_keeps_later_work_or_is_refused(snapshot_of):
    before = snapshot_of({"a": "1\n2\n3\n4\n", "gone": "x"})
    after = snapshot_of({"a": "one\n2\n3\n4\n", "gone": None, "logo": b"\0\1"})
    tree = WorkTree(snapshot_of({"a": "one\n2\n3\nfour\n"}))
    tree.revert(before, after)
    assert (tree.current.read("a"), tree.current.files()) == ("1\n2\n3\nfour\n", ["a", "gone"])
    with pytest.raises(Permanent, match="same lines"):
        WorkTree(snapshot_of({"a": "uno\n2\n3\n4\n"})).revert(before, after)
