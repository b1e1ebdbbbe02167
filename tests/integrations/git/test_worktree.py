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
