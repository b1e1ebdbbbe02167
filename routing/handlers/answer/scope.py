"""What a question about history narrows it to: branches and tags, a person, files, a line."""

import re
from dataclasses import dataclass, field

from routing import dates
from routing.handlers.answer.asked import MAX_CHARACTERS, Asked
from routing.handlers.answer.wording import question_in
from routing.handlers.codebase import terms
from routing.handlers.codebase.view import View
from routing.handlers.context import HandlerContext

MAX_PATHS = 5
WORD = re.compile(r"[.\w](?:[\w./-]*\w)?")
COMMIT = re.compile(r"(?=.*\d)[0-9a-f]{7,40}")
FILE_LIKE = re.compile(r"\w/\w|\w\.[a-z]{1,4}$")
VERSION = re.compile(r"v\d+(?:\.\d+)+")
COUNT = re.compile(r"\b(?:last|latest) (\d{1,3})(?= (?:commits|changes))", re.IGNORECASE)
LAST_TAG = re.compile(r"\bsince (?:the |our )?(?:last|latest) (?:release|tag|version)\b", re.I)
ASKING = re.compile(
    r"(?:chang|commit|land|merg|ship|push|touch|edit|modif|updat|recent|happen|branch)\w*"
    r"|wrote|written|new|newest|latest|lately|history|been|between|summary|summari[sz]e|list|made|tags?"
    r"|repos|folder|directory|module|far|team|everyone|time|went|gone|notes?|log|messages?"
    r"|first|originally|ever|anymore|reason|knows?|most|owns?|experts?|ask|maintain\w*|familiar"
    r"|mention\w*|worked|got|everything|write|draft|releases?|version|blame|old|layer|diff|main"
    r"|master|whos|owner|overview|shipped|stuff|integration|package|best|well",
    re.IGNORECASE,
)


@dataclass
class Scope:
    revisions: list[str] = field(default_factory=list)  # The older first.
    after: bool = False  # "Since v1.0", as against "in v1.0".
    author: str = ""
    paths: list[str] = field(default_factory=list)
    line: int = 0  # Of the one path.
    count: int = 0  # "The last 5 commits".
    words: list[str] = field(default_factory=list)  # What else the question is about.
    missing: list[str] = field(default_factory=list)  # Files, people and revisions that it lacks.


def of(asked: Asked, view: View) -> Scope:
    """A follow-up keeps whatever it does not name anew."""
    scope, *earlier = (_in_text(asked.context, text, view) for text in asked.texts)
    for before in earlier:
        if not scope.revisions:
            scope.revisions, scope.after = before.revisions, before.after
        if not (scope.paths or scope.words or scope.missing):
            scope.paths, scope.line, scope.words = before.paths, before.line, before.words
        scope.author = scope.author or before.author
    return scope


def _in_text(context: HandlerContext, text: str, view: View) -> Scope:
    scope = Scope(revisions=revisions_named(text, view), author=_author_named(context, text, view))
    scope.after = any(
        re.search(rf"\b(?:since|after) (?:\w+ )?`?{_spelling(name)}", text, re.IGNORECASE)
        for name in scope.revisions
    )
    if LAST_TAG.search(text) and (tags := view.mirror.names("tags")):
        scope.revisions, scope.after, text = tags[:1], True, LAST_TAG.sub(" ", text)
    if count := COUNT.search(text):
        scope.count, text = int(count[1]), text.replace(count[0], " ")
    text = _without(text, *scope.revisions, *scope.author.split())
    if named := paths_named(text, view):
        word, scope.paths = named
        line = re.search(rf"{re.escape(word)}:(\d{{1,7}})|\bline (\d{{1,7}})", text, re.IGNORECASE)
        if line and len(scope.paths) == 1:
            scope.line, text = int(line[1] or line[2]), text.replace(line[0], " ")
        text = _without(text, word)
    text = terms.subject(context, [view.repo], question_in(text))
    scope.words = [
        word
        for word in terms.of(text, ignoring=[view.repo.name]).values()
        if not (ASKING.fullmatch(word) or dates.WORD.fullmatch(word))
    ]
    files = [word for word in WORD.findall(text) if FILE_LIKE.search(word)]
    files += filter(lambda w: COMMIT.fullmatch(w) or VERSION.fullmatch(w), WORD.findall(text))
    people = re.findall(r"\b(?:did|has|by) ([A-Z][a-z]+)\b", text)
    scope.missing = files + [name for name in people if name in scope.words]
    return scope


def revisions_named(text: str, view: View) -> list[str]:
    """A branch with an everyday name, such as "fix", counts only where it is used as one."""
    known = {*view.mirror.names("heads"), *view.mirror.names("tags")}
    named = []
    for word in dict.fromkeys(WORD.findall(text[:MAX_CHARACTERS])):
        name = re.escape(word)
        used_as_one = (
            rf"\b(?:on|since|between|and|branch|tag) `?{name}\b"
            rf"|\b{name}`? (?:branch|green|red|passing|failing|broken)\b"
        )
        if word not in known and word[0].isdigit() and f"v{word}" in known:
            named.append(f"v{word}")
        elif word in known:
            named += [word] if not word.isalpha() or re.search(used_as_one, text) else []
        elif COMMIT.fullmatch(word) and view.mirror.find(word):
            named.append(word)
    return named[:2]


def paths_named(text: str, view: View) -> tuple[str, list[str]] | None:
    """The first word of the question that names a few files or folders, and their paths."""
    repo_names = {name.lower() for name in (view.repo.name, *view.repo.aliases)}
    text = text[:MAX_CHARACTERS].lower()
    spelled_out = [word for word in WORD.findall(text) if re.search("[./]", word)]
    after_cue = re.findall(
        r"\b(?:in|to|of|under|touch(?:ed)?|changed?|wrote) (?:the )?`?([\w-]++)(?![./]\w)", text
    )
    for word in (word for word in (*spelled_out, *after_cue) if word not in repo_names):
        naming = re.compile(rf"(?:^|/){re.escape(word)}(?:(?=/)|(?:\.\w+)?$)", re.IGNORECASE)
        fitting = {
            path[: found.end()] for path in view.snapshot.files() if (found := naming.search(path))
        }
        if exact := [path for path in fitting if path.lower() == word]:
            return word, exact
        if 0 < len(fitting) <= MAX_PATHS:
            return word, sorted(fitting)
    return None


def _author_named(context: HandlerContext, text: str, view: View) -> str:
    """Someone who has committed to the repo, or whom Relay knows."""
    names = re.findall(r"\b(?:did|has|have|by|from) @?(\w+)|\b(\w+)['’]s\b|\b(my)\b", text, re.I)
    for name in map("".join, names):
        if name.lower() in ("i", "me", "my"):
            return context.author.name
        if name.lower() in terms.FILLER - {"relay"} or dates.WORD.fullmatch(name):
            continue
        if context.workspace.people.filter(name__iregex=rf"^{name}( |$)").exists():
            return name
        if view.snapshot.log(author=name, limit=1):
            return name
    return ""


def _without(text: str, *words: str) -> str:
    for word in words:
        text = re.sub(rf"(?<!\w){_spelling(word)}(?!\w)", " ", text, flags=re.IGNORECASE)
    return text


def _spelling(word: str) -> str:
    """As a pattern. People leave out the "v" of a version."""
    return f"v?{re.escape(word[1:])}" if re.match(r"v\d", word) else re.escape(word)
