"""Reading a repo at one commit. Everything returned has passed the rules in `secrecy`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from integrations.errors import NotFound, Permanent
from integrations.git import secrecy
from integrations.git.command import Git, text
from integrations.process import scratch_folder

MAX_FILE_BYTES = 2 * 2**20
MAX_LINE_CHARACTERS = 400
MAX_DIFF_FILES = 300
LOG_SECONDS = 20
FILE_MODES = ("100644", "100755")
REGEX_SYNTAX = re.compile(r"[\\.\[\]()*+?{}|^$]")
GREP_LINE = re.compile(r"\w+:([^\0]+)\0(\d+)\0(.*)\n?")


class Hit(NamedTuple):
    path: str
    line: int
    raw: str  # Unmasked, for ranking. Show `text`.

    @property
    def text(self) -> str:
        return secrecy.mask(self.raw.strip(), self.path)[:MAX_LINE_CHARACTERS]


@dataclass(frozen=True)
class Commit:
    id: str
    author: str
    at: datetime
    subject: str
    body: str = ""


def clean_path(path: str) -> str:
    """The path as git spells it. "" is the whole repo."""
    parts = PurePosixPath(path).parts
    if (
        path.startswith("/")
        or re.search(r"[\x00-\x1f\\]", path)
        or any(part.lower() in ("..", ".git") for part in parts)
    ):
        raise Permanent("A path must be relative to the repo's root, without `..` or `.git`.")
    return "/".join(parts)


@dataclass(frozen=True)
class Snapshot:
    git: Git
    id: str  # Of a commit; or of a tree, for work that is not committed yet.

    @cached_property
    def entries(self) -> dict[str, tuple[str, str]]:
        """The mode and object id of each path."""
        rows = text(self.git("ls-tree", "-r", "-z", self.id)).split("\0")[:-1]
        fields = (row.split("\t", 1) for row in rows)
        return {path: (about[:6], about.rpartition(" ")[2]) for about, path in fields}

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The bytes in each plain file."""
        return self.sizes_of(self.entries)

    def sizes_of(self, paths: Iterable[str]) -> dict[str, int]:
        """Leaves out what is not a plain file here."""
        files = [path for path in paths if self.entries.get(path, ("",))[0] in FILE_MODES]
        sizes = self.git("cat-file", "--batch-check=%(objectsize)", stdin=self._ids(files))
        return dict(zip(files, map(int, sizes.split()), strict=True))

    def read_many(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, str]]:
        """Each path and its text, a few megabytes at a time. Skips what `read` would refuse."""
        batches: dict[int, list[str]] = defaultdict(list)
        total = 0
        for path, size in sizes.items():
            if size <= MAX_FILE_BYTES and not secrecy.is_secret(path):
                total += size
                batches[total // MAX_FILE_BYTES].append(path)
        for paths in batches.values():
            output = BytesIO(self.git("cat-file", "--batch=%(objectsize)", stdin=self._ids(paths)))
            for path in paths:
                data = output.read(int(output.readline()) + 1)[:-1]
                content = "" if b"\0" in data else data.decode(errors="replace")
                if content and not secrecy.holds_private_key(content):
                    yield path, secrecy.mask(content, path)

    def holding(self, word: str) -> list[str]:
        """The paths of the files that hold a word, in any letter case."""
        found = self._grep(["-l", "-i"], [word], self._too_large())
        return [name.partition(":")[2] for name in found.split("\0")[:-1]]

    def files(self, under: str = "") -> list[str]:
        folder = clean_path(under)
        return [path for path in self.entries if not folder or f"{path}/".startswith(f"{folder}/")]

    def read(self, path: str) -> str:
        return secrecy.mask(self.read_unmasked(path).decode(errors="replace"), path)

    def lines(self, path: str) -> list[str]:
        """As git counts them: only a line feed ends one."""
        return self.read(path).removesuffix("\n").split("\n")

    def read_unmasked(self, path: str) -> bytes:
        """For editing only. Secret files are refused here too."""
        path = clean_path(path)
        if secrecy.is_secret(path):
            raise Permanent("That file may hold secrets, so Relay does not open it.")
        content = self._blob(path)
        if b"\0" in content:
            raise Permanent("That is not a text file.")
        if secrecy.holds_private_key(content.decode(errors="replace")):
            raise Permanent("That file holds a private key, so Relay does not open it.")
        return content

    def search(
        self, terms: Sequence[str], *, under: str = "", skip: Sequence[str] = ()
    ) -> list[Hit]:
        """Lines that hold any of the terms, in any letter case. `skip` holds glob patterns."""
        wanted = [line for term in terms for line in term.splitlines() if line.strip()]
        if not wanted:
            return []
        places = [f":(literal){clean_path(under)}", *(f":(exclude){glob}" for glob in skip)]
        found = self._grep(
            ["-n", "-i"], [*wanted, *secrecy.KEY_MARKERS], places + self._too_large()
        )
        hits = [Hit(row[1], int(row[2]), row[3]) for row in GREP_LINE.finditer(found)]
        marked = {
            hit.path for hit in hits if "-----" in hit.raw and _holds(hit, secrecy.KEY_MARKERS)
        }
        hidden = {path for path in {hit.path for hit in hits} if secrecy.is_secret(path)}
        hidden |= set(filter(self._holds_key, marked))
        return [
            hit
            for hit in hits
            if hit.path not in hidden and (hit.path not in marked or _holds(hit, wanted))
        ]

    def log(
        self,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        paths: Sequence[str] = (),
        line: int = 0,
        author: str = "",
        after: "Snapshot | None" = None,
        mentioning: Sequence[str] = (),
        whole_words: bool = False,
        changing: str = "",
        limit: int = 20,
    ) -> list[Commit]:
        """Newest first. `line` narrows to a line of the one path, `after` to what that lacks,
        `mentioning` to messages with all of those words, and `changing` to commits that add or
        remove that text."""
        options = [f"--max-count={limit}", "--extended-regexp", "--regexp-ignore-case"]
        options += [f"--since={since.isoformat(timespec='seconds')}"] if since else []
        options += [f"--until={until.isoformat(timespec='seconds')}"] if until else []
        options += [f"--author=(^|[ <]){_literal(author)}[ @]"] if author else []
        options += [f"^{after.id}"] if after else []
        places = [f":(literal){path}" for path in map(clean_path, paths) if path]
        start, end = ("(^|[^[:alnum:]])", "($|[^[:alnum:]])") if whole_words else ("", "")
        options += ["--all-match", *(f"--grep={start}{_literal(w)}{end}" for w in mentioning)]
        if changing:
            options.append(f"-S{changing}")
            # Else a secret could be guessed, letter by letter, from which commits are found.
            places += [
                f":(exclude,literal){path}" for path in self.entries if secrecy.is_secret(path)
            ]
        if line:
            options, places = [*options, "-s", f"-L{line},{line}:{clean_path(paths[0])}"], []
        output = self.git(
            "log",
            "-z",
            "--format=%H%n%an%n%cI%n%s%n%b",
            *options,
            self.id,
            "--",
            *places,
            timeout=LOG_SECONDS,
        )
        rows = (row.split("\n", 4) for row in text(output).split("\0") if row)
        return [
            Commit(commit, name, datetime.fromisoformat(at), secrecy.mask(subject), _shown(body))
            for commit, name, at, subject, body in rows
        ]

    def authors(self, path: str) -> Counter[str]:
        """How many of a file's lines each person changed last."""
        self.read_unmasked(path)
        blame = text(self.git("blame", "-w", "--line-porcelain", self.id, "--", clean_path(path)))
        return Counter(re.findall(r"^author (.*)$", blame, re.MULTILINE))

    def changed_since(self, base: "Snapshot", *, under: str = "") -> list[str]:
        place = f":(literal){clean_path(under)}"
        names = self.git("diff-tree", "-r", "-z", "--name-only", base.id, self.id, "--", place)
        return text(names).split("\0")[:-1]

    def diff(self, base: "Snapshot", *, under: str = "") -> str:
        changed = self.changed_since(base, under=under)
        if len(changed) > MAX_DIFF_FILES:
            raise Permanent(f"{len(changed)} files differ. Ask for one folder or file.")
        hidden = self.secret_files(changed) | base.secret_files(changed)
        shown = [f":(literal){path}" for path in changed if path not in hidden]
        patch = text(self.git("diff-tree", "-p", base.id, self.id, "--", *shown)) if shown else ""
        notes = [f"{path} changed too. It may hold secrets." for path in sorted(hidden)]
        files = re.split(r"(?m)^(?=diff --git )", patch)  # The first line ends with the path.
        masked = "".join(secrecy.mask(file, file.partition("\n")[0]) for file in files)
        return "\n".join([masked, *notes]).strip()

    def secret_files(self, among: Sequence[str] | None = None) -> set[str]:
        paths = set(self.entries if among is None else among)
        found = self._grep(["-l"], secrecy.KEY_MARKERS, [f":(literal){p}" for p in among or ()])
        marked = {name.partition(":")[2] for name in found.split("\0")} & paths
        return {*filter(secrecy.is_secret, paths), *filter(self._holds_key, marked)}

    def export(self, directory: Path) -> None:
        """Write the files, except secret ones and `.git`, into an empty directory."""
        with self.index() as environment:
            for_checkout = {**environment, "GIT_WORK_TREE": str(directory)}
            names = "".join(f"{path}\0" for path in self.secret_files()).encode()
            removal = ("update-index", "--force-remove", "-z", "--stdin")
            self.git(*removal, stdin=names, environment=for_checkout)
            self.git("checkout-index", "--all", environment=for_checkout, timeout=300)

    @contextmanager
    def index(self) -> Iterator[dict[str, str]]:
        """The environment that gives git a throw-away index holding these files."""
        with scratch_folder() as folder:
            environment = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", self.id, environment=environment)
            yield environment

    def _grep(self, options: list[str], terms: Sequence[str], places: list[str]) -> str:
        # Git runs one alternation several times faster than as many fixed strings.
        pattern = "|".join(map(_literal, terms))
        found = self.git(
            *("grep", "-z", "-I", "-E", "-f", "-", *options, self.id, "--", *places),
            stdin=pattern.encode(errors="replace"),
            accept=(0, 1),
        )
        return text(found)

    def _too_large(self) -> list[str]:
        large = (path for path, size in self.sizes.items() if size > MAX_FILE_BYTES)
        return [f":(exclude,literal){path}" for path in large]

    def _ids(self, paths: Iterable[str]) -> bytes:
        return "".join(f"{self.entries[path][1]}\n" for path in paths).encode()

    def _blob(self, path: str) -> bytes:
        if path not in self.entries:
            raise NotFound("There is no such file.")
        mode, blob = self.entries[path]
        if mode not in FILE_MODES:
            raise Permanent("That is a symbolic link or a submodule, which Relay does not follow.")
        if int(self.git("cat-file", "-s", blob)) > MAX_FILE_BYTES:
            raise Permanent(f"That file is larger than {MAX_FILE_BYTES >> 20} MB.")
        return self.git("cat-file", "blob", blob)

    def _holds_key(self, path: str) -> bool:
        try:
            return secrecy.holds_private_key(self._blob(path).decode(errors="replace"))
        except Permanent:
            return True


def _shown(body: str) -> str:
    return "" if secrecy.holds_private_key(body) else secrecy.mask(body.strip())


def _literal(words: str) -> str:
    return REGEX_SYNTAX.sub(r"\\\g<0>", words)


def _holds(hit: Hit, terms: Sequence[str]) -> bool:
    return any(term.lower() in hit.raw.lower() for term in terms)
