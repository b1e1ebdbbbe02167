"""Puts roundabout requests into the grammar's own words. What comes of that is never `stated`."""

from rapidfuzz import process
from rapidfuzz.distance import OSA

from routing.understand.grammar.slots import REFERENCE, WORD
from routing.understand.grammar.words import OPENING, QUOTED, pattern, plain

_PARTICIPLES = {
    "closed": "close", "reopened": "reopen", "assigned": "assign", "reassigned": "assign",
    "moved": "move", "marked": "mark", "set": "set", "archived": "archive", "deleted": "delete",
    "restored": "restore", "renamed": "rename", "labelled": "label", "labeled": "label",
    "tagged": "tag", "cancelled": "cancel", "canceled": "cancel", "unassigned": "unassign",
}  # fmt: skip
_OFTEN_MISTYPED = ("close", "assign", "archive", "delete", "reopen", "create", "comment", "move")
_OTHER_WORDS = ("clone", "chose", "lose", "love", "more", "mode", "commend", "crate", "movie")
_PLAIN_VERB = "close|archive|reopen|unassign|restore"
_REWORDINGS = (
    (rf"\b({_PLAIN_VERB}) (?:and|&) (\w+) ({REFERENCE})", r"\1 \3 and \2 \3"),
    (
        rf"\b(?:i['’]?ll|i will|i can|let me) (?:take|grab|pick up) ({REFERENCE})",
        r"assign \1 to me",
    ),
    (rf"\badd (?!comment|note|me\b)({WORD}) to ({REFERENCE})", r"label \2 \1"),
    (rf"\b(as (?:an? )?duplicate) of {REFERENCE}", r"\1"),
    (rf"\bwith (?:the |an? )?(?:comment|note):? (?={QUOTED})", "and comment "),
)


def reworded(text: str) -> str:
    text = _active_voice(_respelt(text))
    for roundabout, direct in _REWORDINGS:
        text = pattern(roundabout).sub(direct, text)
    return text


def _respelt(text: str) -> str:
    """Put a mistyped first verb right: "clsoe ENG-4"."""
    found = pattern(rf"{OPENING}([a-z]{{4,9}})\b").match(plain(text))
    word = found[1].lower() if found else ""
    near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=1)
    if not found or not near or word in _OTHER_WORDS or word.endswith(("ed", "es", "ns", "ts")):
        return text
    return text[: found.start(1)] + near[0] + text[found.end(1) :]


def _active_voice(text: str) -> str:
    """Turn "ENG-4 can be closed" into "close ENG-4"."""
    passive = (
        rf"(?<![\w/-])({REFERENCE}) (?:should|can|must|needs to|has to) "
        rf"(?:probably |now )?be ({'|'.join(_PARTICIPLES)})\b"
    )
    return pattern(passive).sub(
        lambda found: f"{_PARTICIPLES[found[2].casefold()]} {found[1]}", text
    )
