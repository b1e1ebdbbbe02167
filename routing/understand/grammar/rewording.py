"""Puts roundabout requests into the grammar's own words. What comes of that is never `stated`."""

import re

from rapidfuzz import process
from rapidfuzz.distance import OSA

from routing.understand.grammar.slots import IT, KNOWN_STATUS, LEVEL, NOUN, REFERENCE, TRACKER, WORD
from routing.understand.grammar.words import END, OPENING, pattern, plain

_VERBS = ("close", "reopen", "assign", "reassign", "unassign", "move", "mark", "set", "archive",
          "delete", "restore", "rename", "label", "tag", "cancel", "bump")  # fmt: skip
_OFTEN_MISTYPED = (*_VERBS[:3], "move", "archive", "delete", "create", "comment", "ticket", "issue")
_OTHER_WORDS = ("clone", "chose", "lose", "love", "more", "mode", "commend", "crate", "movie")

_STEM = rf"(?P<stem>{'|'.join(verb.rstrip('e') for verb in _VERBS)})[tgl]?"
_TICKET = rf"(?<![\w/-])(?P<ticket>{REFERENCE}|{IT})"
_ID = rf"(?<![\w/-])({REFERENCE})"
_MUST = r"(?:should|can|must|needs to|has to)(?: probably| now)?"
_INFLECTED = (
    rf"{_TICKET} {_MUST} be {_STEM}(?:ed)?\b",
    rf"\b(?:can|could) {_TICKET} be {_STEM}(?:ed)?\b",
    r"\b(?:(?:i|we)(?: need| want|'d like| would like)|(?:can|could) (?:i|we) "
    rf"(?:get|have)) {_TICKET} {_STEM}ed\b",
    rf"{_TICKET} needs {_STEM}ing\b",
    rf"\bmind {_STEM}ing {_TICKET}",
)
_BARE = r"(close|re-?open|archive|unassign)"
_THIS = r"(?:this|that|it)"
_NO_TEAM = r"(?:to|in|on|at|by|for|the|all|my|it|top|last|first|issue|task|bug|line|pr)\b"
_NEW = "create a ticket"
_ROUNDABOUT = (
    (rf"\b{_BARE} (?:and|&) (\w+) {_ID}", r"\1 \3 and \2 \3"),
    (rf"(\A{OPENING}|\bplease ){_BARE}(?: {NOUN})?(?={END}|,(?! but\b))", r"\1\2 it"),
    (rf"(\A{OPENING}assign) (me|@\w+)(?={END})", r"\1 it to \2"),
    (rf"\b(?:i'?ll|i will|i can|let me) (?:take|grab|pick up) {_ID}", r"assign \1 to me"),
    (rf"\badd (?!comment|note|me\b)({WORD}) to {_ID}", r"label \2 \1"),
    (rf"\b(?:as (?:an? )?|an? )dup(?:licate|e) of {REFERENCE}(?=[.!]?{END})", "as duplicate"),
    (rf"(\A{OPENING})start {_ID}(?={END})", r"\1move \2 to in progress"),
    (rf"\btake {_TICKET} off my plate\b", r"unassign me from \1"),
    (rf"\bremove ({WORD}|@\w+) as (?:the )?(?:owner|assignee)\b", r"unassign \1"),
    (rf"\bget (?={WORD}|@)(\S+) on {_TICKET}", r"assign \2 to \1"),
    (rf"\bescalate {_ID}(?={END})", r"make \1 urgent"),
    (rf"{_ID} {_MUST} be (?={LEVEL}|{KNOWN_STATUS})", r"set \1 to "),
    (rf"(\A{OPENING}){_ID} (?={LEVEL}|{KNOWN_STATUS})", r"\1set \2 to "),
    (rf"{_ID} {_MUST} go(?: back)? to\b", r"move \1 to"),
    (rf"(\A{OPENING}){_ID} to\b", r"\1move \2 to"),
    (
        r"\b(?:create|file|open|make|raise|draft|spin up|start|generate|write) (?:an?|one)"
        r"(?: separate| tracking| quick| github| jira)? (ticket|issue)\b",
        r"create a \1",
    ),
    (rf"(?<!to\s)\b(?:file|log|track|ticket) {_THIS}(?={END}|[,.]| and\b)", _NEW),
    (rf"(\A{OPENING})(?:ticket|issue)(?= for {_THIS}\b| please| pls)", rf"\1{_NEW}"),
    (
        r"\b(?:put|add|stick|throw|get|save|write|capture|record|report|jot|track|log"
        rf"|file) {_THIS}"
        rf"(?: up| down)? (?:as an?(?: separate| new)? {NOUN}|(?:in|into|to) "
        rf"(?:the tracker|{TRACKER}))\b",
        _NEW,
    ),
)


def with_proper_id(text: str) -> str:
    """The "eng 4" or "ENG_4" after the opening verb, as "eng-4"."""
    verbs = "|".join([*_VERBS, "show", "make", "comment on"])
    loose = rf"{OPENING}(?:{verbs}) (?!{_NO_TEAM})[a-z]{{2,5}}(_|-? |)\d{{1,6}}\b(?![.:]\d)"
    found = pattern(loose).match(plain(text))
    return f"{text[: found.start(1)]}-{text[found.end(1) :]}" if found else text


def reworded(text: str) -> str:
    text = with_proper_id(_respelt(plain(text)))
    for form in _INFLECTED:
        text = pattern(form).sub(_as_an_order, text)
    for roundabout, direct in _ROUNDABOUT:
        text = pattern(roundabout).sub(direct, text)
    return text


def _as_an_order(found: re.Match[str]) -> str:
    stem = found["stem"].lower()
    verb = next((verb for verb in _VERBS if verb.rstrip("e") == stem), stem)
    return f"{verb} {found['ticket']}"


def _respelt(text: str) -> str:
    """Put mistyped words right where a message opens: "clsoe ENG-4", "creat a tiket"."""

    def nearest(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in _OTHER_WORDS or word.endswith(("d", "s", "r")):
            return found[0]
        near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=1)
        return near[0] if near else found[0]

    opening = rf"\A({OPENING})([a-z]++(?: an? [a-z]++)?)"
    return pattern(opening).sub(
        lambda found: found[1] + pattern(r"\b[a-z]{4,9}\b").sub(nearest, found[2]), text
    )
