"""A pasted stack trace, resolved to the frames that are in a repo."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from integrations.git import Snapshot

MAX_CHARACTERS = 40_000  # From the end, where a log has its failure.
MAX_FRAMES = 5
FRAME = re.compile(
    r"""File\ ["“](?P<python>[^"”\n]{1,300})["”],\ line\ (?P<python_line>\d{1,7})
      (?=(?:,\ in\ \S+\n[ \t]+(?!File\ |\[Previous)(?P<source>[^\s`][^\n`]{0,300}))?)
    | \bat\ (?P<package>(?:[a-z_]\w*\.){1,20})[\w$.<>]{1,200}
      \((?P<file>\w+\.\w+):(?P<jvm_line>\d{1,7})\)
    | (?<![\w./\\@-])(?P<path>[\w./\\@-]{1,300}\.[a-z]{1,5})(?::line\ |:|\()(?P<line>\d{1,7})""",
    re.VERBOSE,
)
# Without one of these, "cart.py:12" is a place that someone asks about.
TRACE = re.compile(
    r"""File\ ["“].*,\ line\ \d | (?:^\W*|\s\s)at\ .*:(?:line\ )?\d | \bat\ [^\s(]+\ ?\(.*:\d
    | :\d+:in\  | :\d+\ \+0x | \#\d+\ /""",
    re.VERBOSE,
)
ERROR = re.compile(r"(?:[\w$]+\.)*[A-Z]\w+: |panic: ")
LIBRARY = re.compile(r"(?:site|dist)-packages/|node_modules/|/gems/|/pkg/mod/|/lib/python\d|^node:")


class Frame(NamedTuple):
    path: str
    line: int
    source: str = ""  # The line's text, where the trace quotes it.

    def line_in(self, lines: Sequence[str]) -> int:
        """Where the quoted line stands now, or 0 if it is gone."""
        quoted = re.findall(r"\w+", self.source)
        if not quoted:
            return self.line
        same = (n for n, line in enumerate(lines, 1) if re.findall(r"\w+", line) == quoted)
        return min(same, key=lambda n: abs(n - self.line), default=0)


def is_in(text: str) -> bool:
    return any(TRACE.search(line[:500]) for line in text[-MAX_CHARACTERS:].splitlines())


def gist(trace: str) -> str:
    """The error and the names of the files, which is what a ticket about it would say."""
    trace = trace[-MAX_CHARACTERS:]
    lines = [line.strip("` ")[:500] for line in trace.splitlines()]
    paths = [frame["python"] or frame["path"] or frame["file"] for frame in FRAME.finditer(trace)]
    names = [PurePosixPath(path).stem for path in paths if not LIBRARY.search(path)]
    errors = [line for line in lines if ERROR.match(line)]
    return " ".join([*errors[-1:], *dict.fromkeys(names[-MAX_FRAMES:])])


def frames(trace: str, snapshot: Snapshot) -> list[Frame]:
    """The innermost first."""
    found, innermost_last = [], False
    for frame in FRAME.finditer(trace[-MAX_CHARACTERS:]):
        innermost_last |= bool(frame["python"])
        written = frame["python"] or frame["path"]
        written = written or frame["package"].replace(".", "/") + frame["file"]
        if path := _resolve(written.replace("\\", "/"), snapshot):
            line = frame["python_line"] or frame["jvm_line"] or frame["line"]
            found.append(Frame(path, int(line), frame["source"] or ""))
    return list(dict.fromkeys(found[::-1] if innermost_last else found))[:MAX_FRAMES]


def _resolve(written: str, snapshot: Snapshot) -> str:
    """The leading folders may differ: "/app/shop/a.py" is the repo's "src/shop/a.py"."""
    library = LIBRARY.search(written)
    parts = [
        part for part in written[library.end() if library else 0 :].split("/") if part.strip(".")
    ]
    # An installed package is the repo's own only if its whole path is there.
    for start in range(1 if library else len(parts)):
        ending = "/".join(parts[start:])
        if ending in snapshot.entries and not (library and len(parts) == 1):
            return ending
        if "/" in ending or (len(parts) == 1 and not library):
            fitting = [path for path in snapshot.entries if path.endswith(f"/{ending}")]
            if len(fitting) == 1:
                return fitting[0]
    return ""
