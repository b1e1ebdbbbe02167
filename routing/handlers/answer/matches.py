"""Questions about code, without a model: the lines asked for, a trace's frames, or a search."""

import re
from contextlib import suppress
from functools import partial

from integrations.chat import at_most, code
from integrations.code_index import MANIFEST, Found, words
from integrations.errors import Permanent, ServiceError
from routing.handlers.answer import excerpts, history, scope
from routing.handlers.answer.asked import Asked, from_tracker, joined
from routing.handlers.answer.wording import is_neutral, question_in
from routing.handlers.codebase import finding, terms, tickets, traces
from routing.handlers.codebase.view import View
from routing.handlers.tickets import reading, wording
from routing.models import Repo
from routing.understand.types import RELAY, QuestionKind

MAX_FILES = 5
MAX_FOLLOW_UP_TERMS = 3
MAX_MANIFESTS = 30
PUTTING = re.compile(
    rf"{words.ASKING.pattern}|\bhow (?:long|often|big|large|soon|far)\b", re.IGNORECASE
)
ONLY_MATCHES = "I searched for your words without Claude, so I can point but not explain."
NO_TERMS = (
    "Without Claude I can only search. Name a function, a file or a ticket,"
    " or ask what changed today."
)


def answer(asked: Asked) -> str:
    context, repos = asked.context, asked.repos
    subject = _subject(asked)
    wanted = _wanted(asked, subject)
    if not wanted:
        patterns = [re.escape(repo.name) for repo in repos]
        about_repo = context.repo and asked.says("|".join(["repo|repository|codebase", *patterns]))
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
        if named := excerpts.file_named(asked, view):
            shown.append(named)
            if excerpts.RANGE.search(asked.text) or excerpts.is_all_that_is_asked(asked):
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
    present = [word for word in wanted.values() if word not in absent]
    if best and (present or len(wanted) > 1):  # Or else only parts of the one name matched.
        missed = [] if shown else _missed(asked, absent, [file for _, file in best])
        # That comes first where the matches may be about something else altogether.
        in_doubt = 2 * len(missed) >= len(wanted) or any(map(words.is_identifier, missed))
        sections = _matches(best, subject, present or list(wanted.values()))
        if asked.says(excerpts.SHOWING):
            sections.insert(0, excerpts.passage(*best[0]))
        elif not (in_doubt or shown):
            sections.append(excerpts.around_best_line(*best[0], subject))
        if missed:
            names = " or ".join(map(code, missed[:3])) + ("" if missed[1:] else " itself")
            sections.insert(0 if in_doubt else len(sections), f"I did not find {names}.")
    else:
        places = ", ".join(code(repo.name) for repo in repos)
        sections = [f"Nothing in {places} matches {', '.join(map(code, wanted.values()))}."]
    related = from_tracker(partial(tickets.matching, context, " ".join(wanted.values()), limit=3))
    return joined([*shown, *sections, related, problems, ONLY_MATCHES])


def fit(asked: Asked) -> bool:
    """Whether one passage of the code holds all that the question is about, and more than a word.

    It is asked of a question that was not read as about code, where a loose match would mislead.
    """
    subject = _subject(asked)
    said = _wanted(asked, subject)
    needed = set(words.terms(" ".join(one for one in said.values() if not is_neutral(one))))
    every = set(words.terms(" ".join(said.values())))
    for repo in asked.repos if needed and not asked.period else ():
        with suppress(ServiceError):
            for file in finding.find(View.best_available(repo), subject, limit=MAX_FILES).files:
                for passage in file.passages:
                    held = every & words.held_terms(f"{file.path} {passage.text}")
                    if needed <= held and len(held) > 1:
                        return True
    return False


def _matches(best: list[tuple[View, Found]], subject: str, matched: list[str]) -> list[str]:
    """A list for each repo."""
    sections = []
    for view in {view.repo.pk: view for view, _ in best}.values():
        lines = [
            _quoted(view, file.path, number, text)
            for its, file in best
            if its is view
            for number, text in file.best_lines(subject)
        ]
        heading = f"Best matches for {', '.join(map(code, matched))} in {view.label}:"
        sections.append("\n".join([heading, *lines]))
    return sections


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
    frames = asked.in_each_repo(lambda repo: frames_in(View.best_available(repo), trace))
    ticket = reading.spoken_of(asked.context, traces.gist(trace))
    return joined([frames, f"This may be {wording.line(ticket)}" if ticket else ""])


def frames_in(view: View, trace: str) -> str:
    lines = []
    for frame in traces.frames(trace, view.snapshot):
        try:
            held = view.snapshot.lines(frame.path)
        except Permanent:
            continue
        if number := frame.line_in(held):
            moved = "" if number == frame.line else f" (line {frame.line} in the trace)"
            text = "".join(held[number - 1 : number])
            lines.append(_quoted(view, frame.path, number, text) + moved)
        else:
            gone = _quoted(view, frame.path, frame.line, frame.source)
            lines.append(f"{gone} in the trace, but the file has no such line now")
        for commit in view.snapshot.log(paths=[frame.path], limit=1):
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


def _wanted(asked: Asked, subject: str) -> dict[str, str]:
    """Its terms, less the words that only put the question, such as "how often"."""
    return terms.of(PUTTING.sub(" ", subject), ignoring=[repo.name for repo in asked.repos])


def _missed(asked: Asked, absent: set[str], files: list[Found]) -> list[str]:
    """The words that the matches are not about. Parts of a name match too."""
    if "```" in asked.text:  # Much of a pasted error is bound to be missing.
        return []
    text = " ".join(f"{file.path} {passage.text}" for file in files for passage in file.passages)
    seen = " ".join(filter(words.is_identifier, words.WORD.findall(text)))
    in_any_case = set(words.WORD.findall(text.lower()))
    question = terms.subject(asked.context, asked.repos, question_in(asked.text))
    return [
        word
        for word in _wanted(asked, question).values()
        if word.lower() not in in_any_case
        if (word in absent and not is_neutral(word))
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
        _quoted(view, path, number, line)
        for path, text in view.snapshot.read_many(view.snapshot.sizes_of(manifests))
        for number, line in enumerate(text.split("\n"), 1)
        if declaring.search(line[:200])
    ]
    heading = f"{view.label} declares this for {code(names[0])}:"
    return "\n".join([heading, *at_most(MAX_FILES, lines)]) if lines else ""


def _introduction(repo: Repo) -> str:
    view = View.best_available(repo)
    for path in view.snapshot.files():
        if path.lower().partition(".")[0] == "readme":
            return excerpts.show(view, path, 1, excerpts.OPENING_LINES)
    return ""


def _quoted(view: View, path: str, number: int, line: str) -> str:
    text = line.strip()[: excerpts.MAX_LINE_CHARACTERS]
    return f"- {view.cite(path, number)} {code(text) if text else ''}".rstrip()
