"""A throw-away set of edits on top of a commit.

The files are git objects and never touch a disk by their own names, so no path, link or hook in
them can reach the host.
"""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from rapidfuzz.distance import Indel

from integrations.errors import Permanent
from integrations.git import secrecy
from integrations.git.command import GitFailed, text
from integrations.git.snapshot import MAX_FILE_BYTES, Snapshot, clean_path

SHEBANG = re.compile(rb"#! ?/")
IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Relay"), ("EMAIL", "relay@relay.invalid"))
}


class WorkTree:
    """`guard` is given each path before it is changed, and may raise."""

    def __init__(self, base: Snapshot, *, guard: Callable[[str], object] = lambda _: None) -> None:
        self.base = base
        self.current = base
        self._git = base.git
        self._guard = guard

    def write(self, path: str, content: str) -> None:
        path = self._changeable(path)
        if path in self.current.entries:
            content = _with_line_ends_of(self._text(path), content)
        self._store(path, content)

    def replace(self, path: str, old: str, new: str) -> None:
        path = self._changeable(path)
        existing = self._text(path)
        content, old, new = (part.replace("\r\n", "\n") for part in (existing, old, new))
        if not old or content.count(old) != 1:
            raise Permanent(f"The old text must occur once. It occurs {content.count(old)} times.")
        self._store(path, _with_line_ends_of(existing, content.replace(old, new)))

    def delete(self, path: str) -> None:
        path = self._changeable(path)
        self.current.read_unmasked(path)
        self._set(path, "0", self.current.entries[path][1])

    def revert(self, before: Snapshot, after: Snapshot) -> None:
        """Undo what changed from `before` to `after`, and keep all that has changed since."""
        for path in after.changed_since(before):
            if secrecy.is_secret(path):
                raise Permanent(f"It changed {path}, which may hold secrets.")
            self._guard(path)
        patch = self._git("diff-tree", "-p", "--binary", "--full-index", after.id, before.id)
        with self.current.index() as environment:
            try:
                apply = ("apply", "--cached", "--3way", "--whitespace=nowarn")
                self._git(*apply, stdin=patch, environment=environment)
                tree = self._git("write-tree", environment=environment)
            except GitFailed:
                raise Permanent("Later commits have changed the same lines.") from None
        self.current = Snapshot(self._git, text(tree))

    def changed(self) -> list[str]:
        return self.current.changed_since(self.base)

    def commit(self, message: str) -> str:
        """Make a commit that no branch points to yet."""
        made = self._git(
            *("commit-tree", f"{self.current.id}^{{tree}}", "-p", self.base.id),
            stdin=message.replace("\0", "").encode(errors="replace"),
            environment=IDENTITY,
        )
        return text(made)

    def _changeable(self, path: str) -> str:
        path = clean_path(path)
        entries = self.current.entries
        if not path or (path not in entries and self.current.files(path)):
            raise Permanent("That is a folder.")
        if any(str(parent) in entries for parent in PurePosixPath(path).parents):
            raise Permanent("Part of that path is a file, a symbolic link or a submodule.")
        if secrecy.is_secret(path):
            raise Permanent("That file may hold secrets, so Relay does not change it.")
        if self._is_in_lfs(path):
            raise Permanent(f"{path} is kept in Git LFS, so Relay does not change it.")
        self._guard(path)
        return path

    def _is_in_lfs(self, path: str) -> bool:
        if not any(name.endswith(".gitattributes") for name in self.current.entries):
            return False
        with self.current.index() as environment:
            query = ("check-attr", "--cached", "-z", "filter", "--", path)
            return self._git(*query, environment=environment).endswith(b"\0lfs\0")

    def _text(self, path: str) -> str:
        try:
            return self.current.read_unmasked(path).decode()
        except UnicodeDecodeError:
            raise Permanent("That file is not UTF-8, so Relay does not change it.") from None

    def _store(self, path: str, content: str) -> None:
        data = content.encode(errors="replace")
        if len(data) > MAX_FILE_BYTES:
            raise Permanent(f"A file can hold at most {MAX_FILE_BYTES >> 20} MB.")
        if secrecy.MASK in content:
            raise Permanent("That would overwrite a hidden value. Replace only the other lines.")
        blob = text(self._git("hash-object", "-w", "--no-filters", "--stdin", stdin=data))
        mode, _ = self.current.entries.get(
            path, ("100755" if SHEBANG.match(data) else "100644", "")
        )
        self._set(path, mode, blob)

    def _set(self, path: str, mode: str, blob: str) -> None:
        """Mode 0 removes the path."""
        with self.current.index() as environment:
            entry = f"{mode} {blob}\t{path}\0".encode(errors="replace")
            try:
                self._git(
                    "update-index", "-z", "--index-info", stdin=entry, environment=environment
                )
            except GitFailed:
                raise Permanent("Git does not allow that path.") from None
            after = Snapshot(self._git, text(self._git("write-tree", environment=environment)))
        if (path in after.entries) != (mode != "0"):  # Git silently skips paths like `.GIT`.
            raise Permanent("Git does not allow that path.")
        self.current = after


def _with_line_ends_of(existing: str, content: str) -> str:
    """Lines that stay keep their own ending, and new ones get the file's usual one."""
    if "\r\n" not in existing:
        return content
    usual = "\r" if existing.count("\r\n") * 2 > existing.count("\n") else ""
    *old, _ = existing.split("\n")
    *new, unended = content.replace("\r\n", "\n").split("\n")
    lines = [line + usual for line in new]
    for same in Indel.opcodes([line.removesuffix("\r") for line in old], new).as_matching_blocks():
        lines[same.b : same.b + same.size] = old[same.a : same.a + same.size]
    return "\n".join([*lines, unended])
