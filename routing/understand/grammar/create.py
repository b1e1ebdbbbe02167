"""Requests for a new ticket: "file a bug for this", "create an urgent ticket: login fails"."""

from typing import Any

from routing.understand.grammar import slots
from routing.understand.grammar.clause import Clause
from routing.understand.grammar.free_text import is_literal, read_free_text
from routing.understand.grammar.hedges import IF, LATER, WHEN
from routing.understand.grammar.slots import EDGE, NOUN, PRIORITY_WORD, TRACKER, WORD, split_labels
from routing.understand.grammar.words import (
    END,
    OPENING,
    QUOTED,
    SEPARATOR,
    pattern,
    plain,
    skip,
    tidy,
)
from routing.understand.old_operations import CreateTicket

MAX_TITLE_LENGTH = 250
VERBS = r"create|file|open(?: up)?|make|add|log|raise|submit|write(?: up)?|cut|put in|new"

_TEAM = rf"{TRACKER}|(?-i:[A-Z]{{2,5}}){EDGE}"
_THIS = (
    r"(?:th(?:is|at)(?: (?:thread|one|bug|issue|problem|error|conversation))?|it|the "
    r"(?:above|thread))"
)
_KIND = (
    rf"(?:an? |another )?(?:new )?(?:(?P<priority>{slots.LEVEL})(?:[\s-]{PRIORITY_WORD})? )?"
    rf"(?:(?P<team>{_TEAM}) )?(?:follow[\s-]?up )?(?P<noun>bug (?:report|ticket)|{NOUN}){EDGE}"
)
_HEADS = (
    rf"(?:{VERBS})(?: me| us)? {_KIND}",
    rf"(?:turn|make|convert|file|log|track) {_THIS}(?: into| as| in| to)? {_KIND}",
    rf"(?:track|log|file|put|add) {_THIS} (?:in|to|into) (?P<team>{TRACKER})",
)
_ABOUT_THIS = rf" (?:for|about|from|out of|on|to track|with) {_THIS}{EDGE}"
_IT = r"(?: it| this| that)?"
_DETAILS = (
    ("assignee", rf"(?:assign(?:ed)?{_IT} to|give it to|assignee:?) ({slots.PERSON})"),
    ("assignee", r"for (me|@\w[\w.-]*\w|(?-i:[A-Z][a-z]+)(?=:))"),
    ("due", rf"(?:(?:make it|set it|it's) )?due(?: date)?(?: on| by| to|:)? ({slots.DATE})"),
    ("priority", rf"(?:with |set (?:the |its )?)?{PRIORITY_WORD}(?: to|:)? ({slots.LEVEL})"),
    ("priority", rf"(?:with |as )?({slots.LEVEL})[\s-]{PRIORITY_WORD}"),
    ("priority", rf"(?:make|mark|set){_IT}(?: as| to)? ({slots.LEVEL})(?: {PRIORITY_WORD})?"),
    ("priority", r"(?<=[,(]\s)(urgent|p[0-4])"),
    (
        "labels",
        rf"(?:with (?:the )?labels?|label(?:l?ed)?|tag(?:ged)?){_IT}"
        rf"(?: as| with|:)? ({slots.LABELS})",
    ),
    ("team", rf"(?:in|on|for) (?:the )?(?:team|list|project) ({QUOTED}|{WORD})"),
    ("team", rf"(?:in|on|for) (?:the )?({QUOTED}|{WORD}) (?:team|list|project)"),
    ("team", rf"in (?!{TRACKER})({QUOTED}|{WORD}(?: {WORD})?)(?=:| (?:titled|called|for|about) )"),
    ("team", rf"(?:(?:put|file|add){_IT} )?(?:in|on) ({_TEAM})"),
)
# After a title, these would as likely be its last words: "export fails in CSV".
_NEEDS_A_JOINT = r" (?!assigned to|due |with )"
_NAMED = (
    r"(?: ?(?::(?!\w+:)|—)\s*+| - |,? (?:titled|called|named|saying|with (?:the )?title):? "
    r"| (?=[\"'`])"
    r"|[^\S\n]*+\n\s*+)"
)
_ABOUT = r" (?:for|about|to|that|re:?|regarding) "
_UNANNOUNCED = rf" (?!{slots.REFERENCE}|#|\d)(?={WORD})"
_INTO_SOMETHING = rf" to (?:{slots.REFERENCE}|(?:the|my|our|this|that|it)\b)"


def read_create(text: str, original: str, start: int) -> Clause | None:
    head = next(filter(None, (pattern(form).match(text, start) for form in _HEADS)), None)
    if head is None:
        return None
    said = head.groupdict()
    fields: dict[str, Any] = {name: said[name] for name in ("priority", "team") if said.get(name)}
    noun = (said.get("noun") or "ticket").lower()
    position = _read_details(text, head.end(), fields)
    about_this = skip(_ABOUT_THIS, text, position)
    if about_this and skip(
        rf"{END}|{SEPARATOR}|{_NAMED}| \(| (?:in|on|assigned|with|is|{IF}|{WHEN}|{LATER})\b",
        text,
        about_this,
    ):
        position = _read_details(text, about_this, fields)

    literal, taken_back, named = True, False, skip(_NAMED, text, position)
    is_a_note = pattern("open (?:issue|bug)").fullmatch(head[0])  # "Open issue: who pays?"
    if skip(_INTO_SOMETHING, text, position):
        return None
    announced = named or skip(_ABOUT, text, position)
    title_start = announced or (noun == "ticket" and skip(_UNANNOUNCED, text, position))
    if title_start and not skip(END, text, position):
        if (words := read_free_text(text, original, title_start)) is None:
            return None
        title, position, taken_back = words.value, words.end, words.taken_back
        if words.quoted:
            position = _read_details(text, position, fields)
        else:
            title = _without_details(title, text[title_start:position], fields)
            literal = bool(announced) and is_literal(plain(title), marked=words.marked)
            title = title if named else _as_a_title(title)
        if words.quoted or pattern(rf"(?<!\w){WORD}").search(plain(title)):  # Not "for later".
            fields["title"], fields["description"] = title_and_description(title)
    # "Create a task that runs hourly" and "create a ticket template" may well ask for code.
    could_be_code = not announced or (noun in ("task", "story", "card") and not named)
    ambiguous = could_be_code and "title" in fields and "team" not in fields
    return Clause(
        operations=(CreateTicket(**fields),),
        end=position,
        literal=literal and not (is_a_note or (ambiguous and noun in ("story", "card"))),
        taken_back=taken_back,
        ambiguous=ambiguous,
    )


def asks_for_a_bug(text: str) -> bool:
    """Whether the first new ticket that the text asks for is called a bug."""
    found = pattern(rf"\b(?:{VERBS}|as|into)(?: me| us)? {_KIND}").search(plain(text))
    return found is not None and found["noun"].lower().startswith("bug")


def _read_details(text: str, position: int, fields: dict[str, Any]) -> int:
    """Take "assigned to Bo, due friday" into the fields, and say where it ends."""
    while start := skip(rf"{SEPARATOR}| \(?{OPENING}", text, position):
        for name, template in _DETAILS:
            if name not in fields and (
                found := pattern(rf"{template}{EDGE}\)?").match(text, start)
            ):
                fields[name] = split_labels(found[1]) if name == "labels" else tidy(found[1])
                position = found.end()
                break
        else:
            break
    return position


def _without_details(title: str, plain_title: str, fields: dict[str, Any]) -> str:
    tail = max(1, len(title) - MAX_TITLE_LENGTH)
    for joint in pattern(r"[,.;]?\s").finditer(plain_title, tail, len(title)):
        start = joint.start()
        if skip(_NEEDS_A_JOINT, plain_title, start) and not skip(
            rf"{SEPARATOR}| \(", plain_title, start
        ):
            continue
        found = dict(fields)
        end = _read_details(plain_title, start, found)
        if end > start and skip(END, plain_title, end) is not None:
            fields.update(found)
            return title[:start]
    return title


def _as_a_title(words: str) -> str:
    """A ticket "for the broken footer" is titled "Broken footer". An identifier keeps its case."""
    words = pattern(r"\A(?:the|an?) ").sub("", words)
    first, space, rest = words.partition(" ")
    return first.capitalize() + space + rest if first.isalpha() and first.islower() else words


def title_and_description(words: str) -> tuple[str, str]:
    title, _, description = words.partition("\n")
    if len(title) > MAX_TITLE_LENGTH:
        return title[:MAX_TITLE_LENGTH].rsplit(" ", 1)[0] + "…", words
    return title.strip(), description.strip()
