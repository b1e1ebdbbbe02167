"""Questions about code, without a model: the lines asked for, a trace's frames, or a search."""

import re
from functools import partial

from integrations.chat import code, code_block, plain
from integrations.code_index import MANIFEST, Found, words
from integrations.errors import Permanent
from routing.handlers.answer import history, scope
from routing.handlers.answer.asked import Asked, from_tracker, joined
from routing.handlers.answer.wording import question_in
from routing.handlers.codebase import finding, terms, tickets, traces
from routing.handlers.codebase.view import View
from routing.models import Repo
from routing.understand.types import RELAY, QuestionKind

MAX_FILES = 5
MAX_LINES = 100
MAX_SHOWN_CHARACTERS = 6000
MAX_FOLLOW_UP_TERMS = 3
OPENING_LINES = 12
MAX_MANIFESTS = 30
RANGE = re.compile(
    r"(?:\blines? |(?<=\w):|#L|\bL)(\d{1,7})(?: ?(?:-|–|\.\.|to|through|and) ?L?(\d{1,7}))?\b"
    r"|\b(first|last) (\d{1,7}) lines",
    re.IGNORECASE,
)
ONLY_MATCHES = "I searched for your words without Claude, so I can point but not explain."
NO_TERMS = (
    "Without Claude I can only search. Name a function, a file or a ticket,"
    " or ask what changed today."
)


def answer(asked: Asked) -> str:
    context, repos = asked.context, asked.repos
    subject = _subject(asked)
    wanted = terms.of(subject, ignoring=[repo.name for repo in repos])
    if not wanted:
        names = [re.escape(repo.name) for repo in repos]
        about_repo = context.repo and asked.says("|".join(["repo|repository|codebase", *names]))
        introduction = asked.in_each_repo(_introduction) if about_repo else ""
        return joined([introduction, NO_TERMS])
    found: list[tuple[View, Found]] = []
    shown: list[str] = []
    declared: list[str] = []
    absent = set(wanted.values())

    def search(repo: Repo) -> str:
        view = View.best_available(repo)
        for revision in scope.revisions_named(asked.text, view)[:1]:
            view = view.at(revision)
        if named := _file_named(asked, view):
            shown.append(named)
        if named and (RANGE.search(asked.text) or asked.says("show|print|paste")):
            return view.warning
        if declaration := _dependency(asked, view):
            declared.append(declaration)
            return view.warning
        findings = finding.find(view, subject, limit=MAX_FILES)
        absent.intersection_update(findings.absent)
        found.extend((findings.view, file) for file in findings.files)
        return joined([view.warning, findings.note])

    problems = asked.in_each_repo(search)
    if not repos or declared or (shown and not found):
        return joined([*declared, *shown, problems])
    best = sorted(found, key=lambda pair: -pair[1].score)[:MAX_FILES]
    names = ", ".join(code(repo.name) for repo in repos)
    present = [word for word in wanted.values() if word not in absent]
    best = best if present or len(wanted) > 1 else []  # Only parts of the one name matched.
    listed = ", ".join(map(code, present if best and present else wanted.values()))
    missed = [] if shown or not best else _missed(asked, absent, [file for _, file in best])
    note = f"I did not find {', '.join(map(code, missed[:3]))} itself." if missed else ""
    # It comes first where the matches may be about something else altogether.
    matters = 2 * len(missed) >= len(wanted) or any(map(words.is_identifier, missed))
    sections, afterword = ([note], "") if matters else ([], note)
    for view in {view.repo.pk: view for view, _ in best}.values():
        lines = [line for its, file in best if its is view for line in _lines(view, file, subject)]
        sections.append("\n".join([f"Best matches for {listed} in {view.label}:", *lines]))
    if not best:
        sections = [f"Nothing in {names} matches {listed}."]
    elif asked.says("show|print|paste"):
        view, file = best[0]
        passage = file.passages[0]
        last = passage.first + passage.text.rstrip().count("\n")
        shown.append(_show(view, file.path, passage.first, last))
    related = from_tracker(partial(tickets.matching, context, " ".join(wanted.values()), limit=3))
    return joined([*shown, *sections, afterword, related, problems, ONLY_MATCHES])


def trace_meant(asked: Asked) -> str:
    """The stack trace in the question, or the thread's latest if the question points at it."""
    texts = [asked.context.text, asked.context.original.text]
    texts += [attachment.text for attachment in asked.context.attachments]
    if (asked.points_back and not asked.earlier) or asked.says(
        "trace(?:back)?|error|exception|crash"
    ):
        texts += [turn.full_text for turn in reversed(asked.context.turns) if turn.author != RELAY]
    return next(filter(traces.is_in, texts), "")


def about_trace(asked: Asked, trace: str) -> str:
    return asked.in_each_repo(lambda repo: frames_in(View.best_available(repo), trace))


def frames_in(view: View, trace: str) -> str:
    lines = []
    for path, number in traces.frames(trace, view.snapshot):
        try:
            text = "".join(view.snapshot.read(path).split("\n")[number - 1 : number]).strip()
        except Permanent:
            continue
        lines.append(f"- {view.cite(path, number)} {code(text[:160]) if text else ''}".rstrip())
        for commit in view.snapshot.log(paths=[path], limit=1):
            lines.append(f"  - Last change to the file: {history.line(view.repo, commit)[2:]}")
    if not lines:
        return f"No frame of that trace is in {view.label}."
    heading = f"That trace passes through these lines of {view.label}, the innermost first:"
    caveat = "The lines may have moved if other code was running."
    return joined(["\n".join([heading, *lines]), caveat, view.warning])


def _subject(asked: Asked) -> str:
    """A short follow-up, such as "is it tested?", is searched for with what it follows."""
    subject = partial(terms.subject, asked.context, asked.repos)
    own = subject(asked.context.text)
    if not asked.points_back or len(terms.of(own)) > MAX_FOLLOW_UP_TERMS:
        return own
    if attached := asked.context.attachments:  # "This" is what came with the question.
        return "\n".join([own, *(subject(one.text) for one in attached)])
    people = [turn.text for turn in asked.context.turns if turn.author != RELAY]
    for last in asked.earlier[:1]:
        # After other talk, "this" is seldom a question that was not about code.
        if last.request.question_kind is not QuestionKind.CODE and people[-1:] != [
            last.original.text
        ]:
            return own
    return "\n".join([own, *map(subject, asked.texts[1:] or people[:1])])


def _missed(asked: Asked, absent: set[str], files: list[Found]) -> list[str]:
    """The words that the matches are not about. Parts of a name match too."""
    if "```" in asked.text:  # Much of a pasted error is bound to be missing.
        return []
    seen = " ".join(file.path + passage.text for file in files for passage in file.passages)
    return [
        word
        for word in terms.of_text(asked.context, asked.repos, question_in(asked.text)).values()
        if word in absent
        or (words.is_identifier(word) and words.whole_name(word) not in words.whole_name(seen))
    ]


def _dependency(asked: Asked, view: View) -> str:
    """The lines that declare a library, if the question is which version of it is used."""
    names = asked.unused("versions?|pinned|install\\w*|requir\\w+|support\\w*|minimum")
    if not (asked.says("versions?|pinned") and len(names) == 1):
        return ""
    manifests = sorted(filter(MANIFEST.search, view.snapshot.entries), key=len)[:MAX_MANIFESTS]
    declaring = re.compile(rf"(?<![\w]){re.escape(names[0])}(?![\w-]).{{0,20}}\d", re.IGNORECASE)
    lines = [
        f"- {view.cite(path, number)} {code(line.strip()[:160])}"
        for path, text in view.snapshot.read_many(view.snapshot.sizes_of(manifests))
        for number, line in enumerate(text.split("\n"), 1)
        if declaring.search(line[:200])
    ]
    heading = f"{view.label} declares this for {code(names[0])}:"
    return "\n".join([heading, *lines[:MAX_FILES]]) if lines else ""


def _introduction(repo: Repo) -> str:
    view = View.best_available(repo)
    for path in view.snapshot.files():
        if path.lower().partition(".")[0] == "readme":
            return _show(view, path, 1, OPENING_LINES)
    return ""


def _file_named(asked: Asked, view: View) -> str:
    """The lines asked for, or else how the file begins, if the question spells its name out."""

    def named(text: str) -> tuple[str, list[str]] | None:
        spelled_out = " ".join(word for word in text.split() if re.search(r"[./]\w", word))
        return scope.paths_named(re.sub(r"\S+/blob/[^/]+/", "", spelled_out), view)

    wanted = RANGE.search(asked.text)
    found = asked.detail(named) if wanted else named(asked.text)
    paths = [path for path in (found[1] if found else ()) if path in view.snapshot.entries]
    files = [word for word in scope.WORD.findall(asked.text) if re.search(r"\w\.[a-z]{1,4}$", word)]
    if not found and files and (wanted or (asked.says("show|print|paste") and "/" in files[0])):
        return f"I found no single file called {code(files[0])} in {view.label}."
    if len(paths) != 1:
        which = f"Several files have that name: {', '.join(map(code, paths))}. Which do you mean?"
        return which if paths and wanted else ""
    if not wanted:
        return _show(
            view, paths[0], 1, MAX_LINES if asked.says("show|print|paste") else OPENING_LINES
        )
    if wanted[3]:
        count = int(wanted[4])
        return _show(view, paths[0], *((1, count) if wanted[3].lower() == "first" else (-count, 0)))
    first, last = sorted([int(wanted[1]), int(wanted[2] or wanted[1])])
    return _show(view, paths[0], first, last)


def _show(view: View, path: str, first: int, last: int) -> str:
    """A negative `first` counts from the end."""
    try:
        lines = view.snapshot.read(path).removesuffix("\n").split("\n")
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


def _lines(view: View, file: Found, subject: str) -> list[str]:
    lines = file.best_lines(subject)
    return [f"- {view.cite(file.path, line)} {code(text.strip()[:160])}" for line, text in lines]
