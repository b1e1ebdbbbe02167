"""Phrases that pick tickets by what they are: "my open bugs", "urgent tickets due friday"."""

from routing.understand.grammar.hedges import LATER
from routing.understand.grammar.slots import (
    DATE,
    EDGE,
    KNOWN_STATUS,
    LEVEL,
    NOUN,
    NOUNS,
    PERSON,
    PRIORITY_WORD,
    TRACKER,
    WORD,
)
from routing.understand.grammar.words import QUOTED, pattern, tidy
from routing.understand.old_operations import TicketFilter

_NAME = rf"(?:{QUOTED}|{WORD})"
_DUE = rf"(?:(?:before|after|by) )?{DATE}"

# The field, and the words before the value, of the value, and after it. The first that fits wins.
_Part = tuple[str, str, str, str]
_BEFORE_THE_NOUN: tuple[_Part, ...] = (
    ("assignee", "", r"my|unassigned", ""),
    ("assignee", "", r"@?\w[\w.-]{0,60}", "'s"),
    ("due", "", "overdue", ""),
    ("priority", "", LEVEL, rf"(?:[\s-]{PRIORITY_WORD})?"),
    ("status", "", KNOWN_STATUS, ""),
    ("team", "", rf"{TRACKER}|(?-i:[A-Z]{{2,5}})", ""),
    ("label", "", _NAME, ""),
)
_AFTER_THE_NOUN: tuple[_Part, ...] = (
    ("assignee", "(?:assigned to|owned by) ", PERSON, ""),
    ("assignee", "for ", r"me|@\w[\w.-]*", ""),
    ("assignee", "", "unassigned|mine|on my plate|(?:with no|without an?) (?:assignee|owner)", ""),
    ("label", "(?:label?led|tagged|with (?:the )?(?:label|tag))(?: as| with)? ", _NAME, ""),
    ("label", "with (?:the |an? )?", _NAME, " (?:label|tag)"),
    ("due", "due (?:on )?", _DUE, ""),
    ("due", "", "overdue", ""),
    ("priority", f"with {PRIORITY_WORD} ", LEVEL, ""),
    ("priority", "(?:with |marked )?", LEVEL, rf"(?:[\s-]{PRIORITY_WORD})?"),
    ("status", "(?:with|in) (?:status|state) ", rf"{KNOWN_STATUS}|{_NAME}", ""),
    ("status", "(?:marked (?:as )?)?", KNOWN_STATUS, ""),
    ("status", "in (?:the )?", KNOWN_STATUS, ""),
    ("team", "(?:in|for|on) (?:the )?(?:team|list|space|project) ", _NAME, ""),
    ("team", "(?:in|for|on) (?:the )?", _NAME, " (?:team|list|space|project)"),
    ("status", f"(?!{LATER})in ", f"{WORD} {WORD}(?: {WORD})?", ""),
    ("team", f"(?!{LATER})in ", _NAME, ""),
    ("team", "(?:on|from) ", TRACKER, ""),
)
_ALL = r"(?:(?:all|every|any)(?: of)? )?(?:(?:the|our) )?"
_HEAD = rf"(?:{NOUNS}|everything|anything){EDGE}"
_LINK = r" (?:(?:that|which) (?:are|is) |that's |are |is |and )?(?:still |currently )?"
_SYNONYMS = {"my": "me", "mine": "me", "on my plate": "me", "unassigned": "nobody"}

# Only the outline of such a phrase, as short as will do. `read_filter` judges its words.
CONDITIONS = (
    rf"(?: (?:{QUOTED}|@?\w(?:[\w/-]|[.'](?=\w)){{0,60}}+)){{0,14}}?"
    r"(?! and (?:due|overdue|(?:un)?assigned|labell?ed|tagged|in|with|are|that)\b)"
    rf"(?! (?:in|on) {TRACKER})"
)
FILTER = (
    r"(?:(?!(?:and|then|to|on|from|for|it|me)\b)@?\w[\w'.-]{0,60}+ ){0,7}?"
    rf"(?:{_HEAD}|(?<=every\s){NOUN}{EDGE}){CONDITIONS}"
)


def read_filter(words: str) -> TicketFilter | None:
    """None if the phrase says two things about one field, which a filter cannot hold."""
    found: list[tuple[str, str]] = []
    position = _end(_ALL, words, 0)
    noun = pattern(rf"{_HEAD}|{NOUN}{EDGE}")
    while not (head := noun.match(words, position)) or noun.match(words, head.end() + 1):
        if not (part := _part(_BEFORE_THE_NOUN, words, position)):
            return None
        found.append(part[:2])
        position = _end(" ?", words, part[2])
    if head[0].lower().startswith("bug"):
        found.append(("label", "bug"))
    position = head.end()
    while position < len(words):
        if not (part := _part(_AFTER_THE_NOUN, words, _end(_LINK, words, position))):
            return None
        found.append(part[:2])
        position = part[2]
    fields = dict(found)
    return TicketFilter(**fields) if len(fields) == len(found) else None


def _part(parts: tuple[_Part, ...], words: str, position: int) -> tuple[str, str, int] | None:
    for field, before, value, after in parts:
        if found := pattern(f"{before}({value}){after}{EDGE}").match(words, position):
            said = tidy(found[1])
            if said.lower().startswith(("with no ", "without ")):
                said = "nobody"
            return field, _SYNONYMS.get(said.lower(), said), found.end()
    return None


def _end(template: str, words: str, position: int) -> int:
    found = pattern(template).match(words, position)
    return found.end() if found else position
