"""Signs that a command may not be meant as it stands. They add a tap, and never remove one.

They are a second opinion on the reader, which should itself have seen what they look for.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile

from integrations.ticket_fields import FIELDS
from routing.understand.assembly import english
from routing.understand.assembly.clauses import (
    ACTING,
    CHILD,
    COMMENT,
    RELATION_FIELDS,
    ParsedClause,
    fields_named,
)
from routing.understand.assembly.relabelling import whole_words
from routing.understand.tagging.labels import NOT_COMMANDS, Kind
from routing.understand.tagging.words import Form, NameType, Word

MAX_WORDS_OF_A_CORRECTION = 4

_CONDITION = (
    r"if|unless|provided|providing|assuming|(?:as|so) long as|as soon as|in case|pending|depending"
    r"|contingent|subject to|once(?! again| more)|until|till|not before|only when"
    r"|on (?:\w+ 's )?(?:approval|success|green|merge)"
    r"|should (?:the|it|ci|they)|after(?:wards)?|whenever|when (?:i|we|\w+ says?|the \w+ merges)"
)
_LATER = (
    r"later|tomorrow|tmrw?|tonight|eventually|someday|(?:on|next|every) (?:\w+day|week|morning)"
    r"|\d\d?(?::\d\d)? ?[ap]m|in \w+ (?:min|minute|hour)s?"
)
_DOUBT = (
    r"maybe|perhaps|possibly|probably|might|hypothetically|i (?:guess|think|reckon|suppose)|idea"
    r"|or not"
)
_RETRACTION = (
    r"never ?mind|nvm|kidding|joking|jk|scratch that|hold (?:on|off)|not yet|wait|actually"
    r"|(?:but|though|just) not(?! (?:the|a) )"
    r"|(?:don't|do not) (?:post|send|create|file|do)|(?:not|no|nah|nope)(?: \W)*$"
)
_HEARSAY = r"said|says|say to|told|wrote|typed?|example|syntax|is (?:not )?what|didn't work"
_NEGATION = r"not|no|neither|nor|never|\w+n't|without|but|except|stop|rather|when|before"
_REPORT = (
    r"did|already|tried|going to|gonna|let me|why|who|how|what|should (?:i|we)|can i(?! get| have)"
    r"|(?:i|we|you|he|she) (?:just )?(?!need)\w+ed"
)
_POLITE = re.compile(
    r"(?:if|when) you (?:have a \w+|get a \w+|can|could|don't mind)|don't forget"
    r"|(?:tell me|let me know)(?: if| when| how)?"
)
_ANYWHERE = f"{_CONDITION}|{_DOUBT}|{_RETRACTION}|{_HEARSAY}"
# Hearsay that ends its own sentence is about something else.
_TOLD_IN_FULL = re.compile(r"\b(?:said|says|wrote)(?=(?: [^\s.!?:\"]+){3,} [.!](?!\S))")
_FRESH_START = re.compile(r"(?:(?:hm+|oh|no|wait|sorry) (?:, )?)*(?:actually|,)")
_CONDITIONAL = whole_words(_CONDITION)
_BESIDE = whole_words(_ANYWHERE)
_IN_FREE_TEXT = whole_words(rf"{_ANYWHERE}|{_LATER}|\?")
_IN_A_COMMAND = whole_words(rf"{_ANYWHERE}|{_LATER}|{_NEGATION}|{_REPORT}")
_ERRAND = re.compile(
    r"\b(?:and|then) ((?!to |for |give |leave |assign |add |make )\w+ (?:him|her))\b"
)
_ASKING = re.compile(r"\b(?:can|could|would|will|mind|please|pls|plz)\b")
_NOT_OWN_WORDS = re.compile(r"(?<!\w)~[^~\n]+~(?!\w)|^(?:@\w+,? )?(?:>|&gt;)")
_FREE_TEXT = ("title", "description", COMMENT)
_POINTERS = english.words("what whatever everything something why how")
_HARMLESS = {NameType.RELAY, NameType.PATH, NameType.NUMBER, NameType.ACTION}
_VALUES = {NameType.NUMBER, NameType.PERSON, NameType.STATUS, NameType.CYCLE, NameType.PRIORITY}
_DUE = english.words("due by deadline date before until till meant")
_BREAKS = english.words(", . ! ; so")
_RELATIONS = RELATION_FIELDS | {CHILD}
_OF_A_TICKET = re.compile(
    r"\b(?:the|an?|its) (?:[a-z-]+ )?([a-z][a-z-]*) (?:of|to|from|after|before|behind|under) KEY"
    r"|\bthe ([a-z]+ )KEY(?= [a-z]+ )|KEY 's ([a-z][a-z-]*)"
)
# "Put my name on it" and "link them" name no field.
_EVERYDAY = english.words("name details list team link status state")
_FIELD_NOUNS = {
    **{word: one.name for one in FIELDS.values() for word in one.words if word not in _EVERYDAY},
    **dict.fromkeys(("sibling", "siblings", "epic", "child", "children", "subtasks"), "parent"),
    **dict.fromkeys(("blocker", "blockers", "dependency", "holding"), "blocked_by"),
    **dict.fromkeys(("duplicate", "dupe", "original"), "duplicate_of"),
    "due": "due",
}
_OWNING = re.compile(r"tak|took|own|get|pick|grab|handl|work|doing|look|cover|has|hav|should|'ll")
_DENYING = english.words("doesn't shouldn't isn't")
_HAVING = english.words("have belong any really anymore")
_EXCEPTING = english.words("but not except")


def in_message(text: str, clauses: Sequence[ParsedClause]) -> bool:
    """In the talk around the commands."""
    if _NOT_OWN_WORDS.search(text):
        return True
    for at, clause in enumerate(clauses):
        if clause.kind in (*NOT_COMMANDS, Kind.FOREIGN):
            return True
        if clause.kind is Kind.QUESTION:  # "Is that safe?"
            if _has(_CONDITIONAL, clause.said.words) or (at and clause.says(english.IT)):
                return True
        elif clause.wait and not (clause.actions or clause.new_values or clause.parameters):
            return True  # A condition on its own is for one of the other commands.
        if clause.kind not in ACTING and _may_narrow(clause, clauses[:at]):
            return True
        if clause.kind is Kind.BACKGROUND and clause.guessed:
            return True  # It speaks of several tickets, and "it" may be any of them.
        if clause.kind in (Kind.BACKGROUND, Kind.ASIDE, Kind.CHIT_CHAT):
            words = [word for word in clause.said.words if Form.BLOCK not in word.forms]
            # A time or a name with nothing else beside it: "tomorrow," or "Bo:".
            content = english.content(words)
            named = all(word.names.keys() - _HARMLESS for word in content)
            bare = content and named and english.ME.isdisjoint(word.spelling for word in words)
            short = len(content) <= 2 and (at or len(content) < 2) and _has(_IN_A_COMMAND, words)
            # Another ticket and a value after a command may be one more command.
            more = at and _names_a_ticket_and_a_value(content)
            more = more or (at and _names_a_priority(clause))
            more = more or (at and _names_another_ticket(clause, clauses[:at]))
            if (
                bare
                or short
                or more
                or _has(_BESIDE, words)
                or _runs_into(clause, clauses[at + 1 :])
            ):
                return True
    return False


def _may_narrow(talk: ParsedClause, before: Sequence[ParsedClause]) -> bool:
    """Whatever follows a change to all that fit may be an exception to it."""
    by_filter = any(one.kind is Kind.CHANGE and one.criteria for one in before)
    return by_filter and bool(english.content(talk.said.words))


def _names_another_ticket(talk: ParsedClause, before: Sequence[ParsedClause]) -> bool:
    """With so few words beside it, it may correct the first: "ENG-10, fat fingers"."""
    named = {key for one in before for key in one.said.names(NameType.TICKET)}
    brief = len(english.content(talk.said.words)) <= MAX_WORDS_OF_A_CORRECTION
    spared = talk.says(english.KEEPING)
    return bool(named and brief and not spared) and not named.issuperset(
        talk.said.names(NameType.TICKET)
    )


def _names_a_priority(talk: ParsedClause) -> bool:
    about_it = "priority" in fields_named(talk.said.words) or talk.says(english.IT)
    named = about_it and talk.said.names(NameType.PRIORITY)
    return bool(named) and not talk.says(english.KEEPING)


def _names_a_ticket_and_a_value(words: Sequence[Word]) -> bool:
    types = {name_type for word in words for name_type in word.names}
    return NameType.TICKET in types and bool(types & _VALUES)


def errand(clause: ParsedClause) -> str:
    """A further order about a person that the reader gave no role: "...and page him"."""
    loose = " ".join(word.spelling for word in clause.loose)
    found = _ERRAND.search(loose) if clause.kind in ACTING and not clause.tell else None
    return found[1] if found and found[1] in clause.said.spelling else ""


def _runs_into(talk: ParsedClause, later: Sequence[ParsedClause]) -> bool:
    """With no break before it, a command may be the end of a sentence about it."""
    if not (later and later[0].kind in ACTING and later[0].said.words and talk.said.words):
        return False
    edge = talk.said.words[-1], later[0].said.words[0]
    joins = english.AND | english.COURTESY | {"so", "then", "can", "could"}
    return not any(english.is_mark(word) or word.spelling in joins for word in edge)


def in_clause(clause: ParsedClause) -> bool:
    if clause.kind not in ACTING:
        return False
    texts = [one.words.words for one in clause.new_values if one.field in _FREE_TEXT]
    free = {id(word) for words in texts for word in words}
    command = [word for word in clause.said.words if id(word) not in free]
    spoken = [word for word in command if not english.is_mark(word)]
    unquoted = [word for words in texts for word in words if not word.forms & english.ENCLOSED]
    loose = [word for word in _loose(clause) if word.spelling not in _explained(clause)]
    reasons = _reasons(clause)
    return (
        _has(_IN_A_COMMAND, (word for word in loose if id(word) not in reasons))
        or _has(_BESIDE, loose)
        or _has(_IN_FREE_TEXT, unquoted)
        or any(_may_only_point(words) and words[0] in unquoted for words in texts if words)
        or any(word.names.keys() - _HARMLESS for word in _unexplained(clause))
        or any(Form.MISSPELT in word.forms for word in (*_placed(clause, command), *unquoted[-3:]))
        or _names_something_else(clause)
        or bool(
            spoken and spoken[0].forms & english.ENCLOSED and spoken[-1].forms & english.ENCLOSED
        )
        or (any(word.text == "?" for word in command) and not _ASKING.search(clause.said.spelling))
        or _has(
            _CONDITIONAL, (word for word in clause.said.words if not word.forms & english.ENCLOSED)
        )
        or _opens_with_a_speaker(clause)
        or _may_be_for_later(clause)
        or _tells_of_a_person(clause)
    )


def _may_only_point(text: Sequence[Word]) -> bool:
    """ "What Bo found" and "that error" point at a comment, and are none."""
    is_brief = len(text) <= 2 and text[0].spelling in ("that", "this", "these", "those")
    return is_brief or text[0].spelling in _POINTERS


def _placed(clause: ParsedClause, words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not any(word is other for other in clause.loose)]


def _names_something_else(clause: ParsedClause) -> bool:
    """A field that is not changed, or a thing that the ticket only leads to."""
    if clause.kind is not Kind.CHANGE:
        return False
    own = {one.field for one in clause.new_values} | {one.field for one in clause.criteria}
    fields = {_FIELD_NOUNS.get(word.spelling) for word in clause.loose} - {None}
    if fields - own - (_RELATIONS if own & _RELATIONS else set()):
        return True
    keys = [word for one in clause.targets for word in one.words if NameType.TICKET in word.names]
    loose = set(map(id, clause.loose))
    shape = " ".join(
        "KEY" if word in keys else word.spelling if id(word) in loose else "_"
        for word in clause.said.words
    )
    nouns = {noun for found in _OF_A_TICKET.finditer(shape) for noun in found.groups() if noun}
    return not nouns <= _NOUNS | english.FUNCTION | _FIELD_NOUNS.keys()


def _loose(clause: ParsedClause) -> list[Word]:
    """Without the "no, actually" that opens a message, which takes back an earlier one."""
    said = [word for word in clause.said.words if NameType.RELAY not in word.names]
    opening = _FRESH_START.match(" ".join(word.spelling for word in said))
    first = clause.said.words[0].start == 0 if clause.said.words else False
    skipped = set(map(id, said[: len(opening[0].split())])) if opening and first else set()
    return [word for word in clause.loose if id(word) not in skipped]


def _reasons(clause: ParsedClause) -> set[int]:
    """The words of a statement that only leads up to the command: "ENG-4 won't fit, so..."."""
    loose = set(map(id, clause.loose))
    found: set[int] = set()
    for is_break, run in groupby(clause.said.words, lambda word: word.spelling in _BREAKS):
        words = [] if is_break else list(run)
        named = [word for word in words if id(word) not in loose]
        if any(NameType.TICKET not in word.names for word in named):
            break
        if named and len(english.content(words)) > 2 and words[-1] is not clause.said.words[-1]:
            found |= set(map(id, words))
    return found


_NOUNS = english.words(
    "priority prio pri label labels tag tags status state project team sprint cycle point points pt"
    " pts estimate due date deadline assignee owner branch repo run suite know done list column"
    " description title comment version environment duplicate dupe blocker blockers parent instead"
    " me tell linear clickup sub-issue subtask link related assigned blocked blocking"
    " but except"
)


def _explained(clause: ParsedClause) -> frozenset[str]:
    """Such words are no hedge in "all but ENG-4", "high, not low" or "no, make it 5"."""
    if clause.corrects and not any(one.names(NameType.TICKET) for one in clause.targets):
        return _EXCEPTING | {"no", "actually", "wait"}
    loose = {word.spelling for word in english.content(clause.loose)}
    clears = {one.mode for one in clause.new_values} == {"clear"}
    if clears and len(loose & _DENYING) == 1 and loose <= _DENYING | _NOUNS | _HAVING:
        return _DENYING  # In "it doesn't need a deadline", the negation is the request.
    return _EXCEPTING if clause.excepted or clause.unwanted else frozenset()


def _unexplained(clause: ParsedClause) -> list[Word]:
    return [word for word in english.content(clause.loose) if word.spelling not in _NOUNS]


def _may_be_for_later(clause: ParsedClause) -> bool:
    """A day is surely a due date only if it is the one day, and a word says so."""
    due = [one.words for one in clause.new_values if (one.field, one.mode) == ("due", "set")]
    days = sum(len(words.names(NameType.DATE)) for words in due)
    told = clause.says(_DUE) or any(f" to {one.spelling}" in clause.said.spelling for one in due)
    return days > 1 or (days == 1 and not told and len(clause.said.words) > 2)


def _tells_of_a_person(clause: ParsedClause) -> bool:
    """ "Dara wins" and "Bo is right" make nobody the assignee."""
    owners = [one.words.words for one in clause.new_values if one.field == "assignee"]
    said = [word for word in clause.said.words if NameType.RELAY not in word.names]
    if not (said and NameType.PERSON in said[0].names and any(said[0] in one for one in owners)):
        return False
    told = takewhile(lambda word: word in clause.loose and not english.is_mark(word), said[1:])
    return any(not _OWNING.match(word.spelling) for word in english.content(told))


def _opens_with_a_speaker(clause: ParsedClause) -> bool:
    words = [word for word in clause.said.words if NameType.RELAY not in word.names]
    return len(words) > 1 and NameType.PERSON in words[0].names and words[1].text == ":"


def _has(signs: re.Pattern[str], words: Iterable[Word]) -> bool:
    # Someone may be called "Seán | OOO until Monday".
    spellings = ("someone" if " " in word.spelling else word.spelling for word in words)
    return bool(signs.search(_TOLD_IN_FULL.sub("", _POLITE.sub("", " ".join(spellings)))))
