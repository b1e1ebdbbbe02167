"""Lines of a file, quoted: those that were asked for, or those around a match."""

import re
from textwrap import dedent

from integrations.chat import code, code_block, plain
from integrations.code_index import Found
from integrations.errors import Permanent
from routing.handlers.answer import scope
from routing.handlers.answer.asked import Asked, joined
from routing.handlers.codebase.view import View

MAX_LINES = 100
MAX_SHOWN_CHARACTERS = 6000
MAX_LINE_CHARACTERS = 160
OPENING_LINES = 12
LINES_FROM_A_MATCH = 6
SHOWING = r"show|print|paste"
RANGE = re.compile(
    r"(?:\blines? |(?<=\w):|#L|\bL)(\d{1,7})(?: ?(?:-|–|\.\.|to|through|and) ?L?(\d{1,7}))?\b"
    r"|\b(first|last) (\d{1,7}) lines",
    re.IGNORECASE,
)


def is_all_that_is_asked(asked: Asked) -> bool:
    """Whether a question that names a file wants only to see it."""
    files = [word for word in scope.WORD.findall(asked.text) if re.search(r"[./]\w", word)]
    return asked.says(SHOWING) or not asked.unused("open|cat|view|read|contents?", *files)


def file_named(asked: Asked, view: View) -> str:
    """The lines asked for, or else how the file begins, if the question spells its name out."""

    def named(text: str) -> tuple[str, list[str]] | None:
        spelled_out = " ".join(word for word in text.split() if re.search(r"[./]\w", word))
        return scope.paths_named(re.sub(r"\S+/blob/[^/]+/", "", spelled_out), view)

    wanted = RANGE.search(asked.text)
    found = asked.detail(named) if wanted else named(asked.text)
    paths = [path for path in (found[1] if found else ()) if path in view.snapshot.entries]
    files = [word for word in scope.WORD.findall(asked.text) if re.search(r"\w\.[a-z]{1,4}$", word)]
    if not found and files and (wanted or (asked.says(SHOWING) and "/" in files[0])):
        return f"I found no single file called {code(files[0])} in {view.label}."
    if len(paths) != 1:
        which = f"Several files have that name: {', '.join(map(code, paths))}. Which do you mean?"
        return which if paths and wanted else ""
    if not wanted:
        return show(view, paths[0], 1, MAX_LINES if is_all_that_is_asked(asked) else OPENING_LINES)
    if wanted[3]:
        count = int(wanted[4])
        return show(view, paths[0], *((1, count) if wanted[3].lower() == "first" else (-count, 0)))
    first, last = sorted([int(wanted[1]), int(wanted[2] or wanted[1])])
    return show(view, paths[0], first, last)


def show(view: View, path: str, first: int, last: int) -> str:
    """A negative `first` counts from the end."""
    try:
        lines = view.snapshot.lines(path)
    except Permanent as error:
        return f"{code(path)}: {plain(str(error))}"
    if first < 0:
        first, last = len(lines) + first + 1, len(lines)
    first, last = max(first, 1), min(max(last, 1), len(lines))
    if first > len(lines):
        return f"{view.cite(path)} of {view.label} has only {len(lines)} lines."
    text = "\n".join(lines[first - 1 : min(last, first + MAX_LINES - 1)])
    if len(text) > MAX_SHOWN_CHARACTERS:
        text = text[:MAX_SHOWN_CHARACTERS].rpartition("\n")[0] or f"{text[:MAX_SHOWN_CHARACTERS]}…"
    end = first + text.count("\n")
    cut = f"That is as much as I show at once. Ask for line {end + 1} on." if end < last else ""
    place = view.cite(path, first, end if end > first else 0)
    return joined(
        [f"{place} of {view.label}, which has {len(lines)} lines:", code_block(text), cut]
    )


def passage(view: View, file: Found) -> str:
    best = file.passages[0]
    return show(view, file.path, best.first, best.first + best.text.rstrip().count("\n"))


def around_best_line(view: View, file: Found, question: str) -> str:
    """A match is often a name or a heading, and what was asked for stands just below it."""
    best, first = file.passages[0], file.best_lines(question)[0][0]
    lines = best.text.split("\n")[first - best.first :][:LINES_FROM_A_MATCH]
    text = dedent("\n".join(line[:MAX_LINE_CHARACTERS] for line in lines)).rstrip()
    if "\n" not in text:
        return ""
    place = view.cite(file.path, first, first + text.count("\n"))
    return f"{place} reads:\n\n{code_block(text)}"
