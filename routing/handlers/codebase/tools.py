"""What Claude can call to read a repo. None of it can write."""

from collections import Counter
from datetime import timedelta

from django.utils import timezone

from integrations.chat import code
from integrations.claude import Tool
from integrations.code_index import GENERATED
from integrations.errors import NotFound, ServiceError
from integrations.git import Commit, Snapshot
from routing.handlers.codebase import finding
from routing.handlers.codebase.view import View

LINES_PER_READ = 400
CHARACTERS_PER_READ = 24_000
MAX_HITS = 100
MAX_HITS_PER_FILE = 10
MAX_FILES = 400
MAX_FOUND = 10


class CodeTools:
    """Remembers at which commit each file was shown, so that citations point there."""

    def __init__(self, view: View | None) -> None:
        self.open_view = view
        self._shown: dict[str, View] = {}

    @property
    def view(self) -> View:
        if self.open_view is None:
            raise NotFound("No repo is open. Call open_repo first.")
        return self.open_view

    @property
    def files(self) -> Snapshot:
        return self.view.snapshot

    @property
    def views_read(self) -> list[View]:
        return list({view.label: view for view in self._shown.values()}.values())

    def tools(self) -> list[Tool]:
        return [
            self.find,
            self.search,
            self.read_file,
            self.list_files,
            self.log,
            self.diff,
            self.search_history,
            self.blame,
        ]

    def find(self, words: str) -> str:
        """The files that best fit a description or a name, best first. Start here."""
        findings = finding.find(self.view, words, limit=MAX_FOUND)
        lines = []
        for file in findings.files:
            self._shown[file.path] = findings.view
            lines += [f"{file.path}:{n}: {text.strip()}" for n, text in file.best_lines(words)]
        return "\n".join([*lines, findings.note]).strip()

    def search(self, terms: list[str], folder: str) -> str:
        """Find lines that hold any of the terms, as path:line. Terms are plain text, in any letter
        case. folder narrows to a folder or a file; "" is the whole repo."""
        hits = self.files.search(terms, under=folder, skip=() if folder else GENERATED)
        lines: list[str] = []
        counts: Counter[str] = Counter()
        for hit in hits:
            counts[hit.path] += 1
            crowded = counts[hit.path] > MAX_HITS_PER_FILE and hit.path != folder
            if len(lines) < MAX_HITS and not crowded:
                self._shown[hit.path] = self.view
                lines.append(f"{hit.path}:{hit.line}: {hit.text[:200]}")
        if len(lines) < len(hits):
            most = [path for path, _ in counts.most_common(20)]
            lines.append(f"[{len(lines)} of {len(hits)} lines shown. Most are in: {most}]")
        return "\n".join(lines)

    def read_file(self, path: str, first_line: int) -> str:
        """Read up to 400 numbered lines of a file. Start with first_line 1."""
        lines = self.files.lines(path)
        self._shown[path.removeprefix("./")] = self.view
        first, room, shown = max(first_line, 1), CHARACTERS_PER_READ, []
        for number, line in enumerate(lines[first - 1 : first - 1 + LINES_PER_READ], first):
            shown.append(f"{number}\t{line.removesuffix(chr(13))}")
            if (room := room - len(shown[-1])) <= 0:
                break
        if len(shown) < len(lines):
            shown.append(f"[The file has {len(lines)} lines.]")
        return "\n".join(shown)

    def list_files(self, folder: str) -> str:
        """List the files under a folder; "" is the whole repo. Of a large folder, one level."""
        paths = self.files.files(folder)
        if len(paths) > MAX_FILES:
            start = len(folder.strip("/").removeprefix(".").removeprefix("/")) + 1
            paths = sorted({path[: path.find("/", start) + 1] or path for path in paths})
        return "\n".join(paths)

    def log(self, path: str, days: int) -> str:
        """The latest 50 commits. path "" is the whole repo, and days 0 is all time."""
        since = timezone.now() - timedelta(days=days) if 0 < days < 10_000 else None
        return "\n".join(
            f"{commit.id[:12]} {commit.at.isoformat()} {commit.author}: {commit.subject}"
            for commit in self.view.snapshot.log(since=since, paths=[path], limit=50)
        )

    def search_history(self, words: list[str], added_or_removed: str) -> str:
        """Commits, with their whole messages, that mention all of the words and that add or remove
        the text `added_or_removed`. Either may be empty."""
        return _in_full(self.view.snapshot.log(mentioning=words, changing=added_or_removed))

    def blame(self, path: str, line: int) -> str:
        """The commits that changed one line. With line 0, who last changed how many lines."""
        snapshot = self.view.snapshot
        authors = snapshot.authors(path).most_common(10)
        if line > 0:
            return _in_full(snapshot.log(paths=[path], line=line, limit=10))
        return "\n".join(f"{name}: {count} lines" for name, count in authors)

    def diff(self, old: str, new: str, path: str) -> str:
        """The changes between two branches, tags or commits. For one commit X, old is "X~1".
        path "" is the whole repo."""
        mirror = self.view.mirror
        return mirror.at(new).diff(mirror.at(old), under=path)

    def cite(self, path: str, first: int, last: int) -> str:
        """A place that Claude names, once code has checked that it exists."""
        view = self._shown.get(path) or self.open_view
        if view is None:
            return ""
        try:
            length = len(view.snapshot.lines(path))
        except ServiceError:
            length = 0
        if 0 < first <= length:
            return view.cite(path, first, min(last, length) if last > first else 0)
        if length or "/" in path:
            return f"{code(f'{path}:{first}')} (I could not find that line)"
        return ""  # Such as a time of day, or a host and port.


def _in_full(commits: list[Commit]) -> str:
    return "\n\n".join(
        f"{one.id[:12]} {one.at.isoformat()} {one.author}: {one.subject}\n{one.body[:1000]}".strip()
        for one in commits
    )
