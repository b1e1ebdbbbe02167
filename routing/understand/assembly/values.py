"""From the author's words to a field's value. The type of a name picks its field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from integrations.operations import Condition, FieldChange
from integrations.plain_text import as_text
from integrations.ticket_fields import FIELDS, FILTERS, ValueType
from routing import dates
from routing.understand.assembly import english
from routing.understand.assembly.clauses import (
    COMMENT,
    DELETED,
    Criterion,
    NewValue,
    ParsedClause,
    names_in,
    phrase_of,
    spellings_of,
)
from routing.understand.assembly.selections import ReferenceResolver, words_for
from routing.understand.tagging.spotter import is_everyday
from routing.understand.tagging.types import Phrase
from routing.understand.tagging.words import Form, NameType, Word
from routing.understand.types import RELAY

NAME_TYPES = {
    "assignee": NameType.PERSON,
    "priority": NameType.PRIORITY,
    "cycle": NameType.CYCLE,
    "status": NameType.STATUS,
    "project": NameType.PROJECT,
    "team": NameType.TEAM,
    "label": NameType.LABEL,
    "due": NameType.DATE,
    "estimate": NameType.NUMBER,
    "link": NameType.LINK,
}
STALE_AFTER = "2 weeks"

_TYPES = FILTERS | {COMMENT: ValueType.TEXT, DELETED: ValueType.FLAG, "archived": ValueType.FLAG}
_PEOPLE = ("assignee", "creator")
_QUOTES = ('""', "“”", "''", "‘’", "``")
_TAKING = english.words(
    "taking take grabbing grab claiming claim picking dibs own self gimme lemme"
)
_WHEN = {"next": "next following upcoming", "last": "last previous", "this": "this current"}
_DATE_TESTS = {"at_most": "by", "below": "before", "above": "after"}
_EVERY = english.words("all every its the of label labels tag tags link links")
_SAID_ABOVE = english.words("above message said wrote what comment agreed suggested proposed")
_THE_TALK = english.words("thread discussion conversation whole entire")
_SHOWN = english.words("output error log trace result failure answer summary")
_OUR_CYCLE = english.words("we we're our now ongoing running")
_QUOTATION = re.compile(r'["“]([^"”]+)["”]')
MAX_POINTING_WORDS = 4  # "Bo's last explanation"


@dataclass
class ValueReader:
    selector: ReferenceResolver
    message: Phrase
    background: str  # What the message says besides its requests.
    _owners: tuple[str, ...] = ()  # Those whose tickets an earlier clause has picked.

    def changes(self, clause: ParsedClause) -> list[FieldChange]:
        # "It depends on ENG-2, so mark it blocked by that" gives one value twice.
        given = {one.field for one in clause.new_values if english.content(one.words.words)}
        return [
            change
            for one in clause.new_values
            if not (one.field in given and one.words.spelling in english.IT | english.THEM)
            for change in self.of_new_value(one, clause)
        ]

    def of_new_value(self, new_value: NewValue, clause: ParsedClause) -> Iterator[FieldChange]:
        field, mode, words = new_value.field, new_value.mode, new_value.words
        value_type = _TYPES[field]
        stepped = mode in ("raise", "lower") and field == "priority"
        if not (words.text or new_value.implied) and (said := self._said_before(field, clause)):
            clause.guessed = True
            yield FieldChange(
                field=field, mode="add" if field == "description" else mode, value=said
            )
        elif new_value.implied or not words.text or mode == "clear" or stepped:
            yield FieldChange(field=field, mode=mode, value=new_value.implied)
        elif value_type is ValueType.FLAG:
            yield FieldChange(field=field, mode=mode)
        elif value_type is ValueType.TEXT:
            yield FieldChange(field=field, mode=mode, value=self._text(words, clause))
        elif value_type is ValueType.TICKET and not words.names(NameType.LINK):
            for tickets in self.selector.of(words, clause):
                yield FieldChange(field=field, mode=mode, value=tickets)
        elif field == "link" and words.names(NameType.TICKET):
            yield from self.of_new_value(replace(new_value, field="related"), clause)
        elif (field == "assignee" and _is_nobody(words, removing=mode == "remove")) or (
            mode == "remove" and spellings_of(words) <= _EVERY
        ):
            yield FieldChange(field=field, mode="clear")
        else:
            if (typed := _field_by_type(field, words)) != field:
                clause.guessed = True
                field, mode = typed, "clear" if mode == "remove" else FIELDS[typed].modes[0]
            for at, value in enumerate(self._values(field, words, clause)):
                more = (field, mode) == ("assignee", "set") and (at or self._keeps_someone())
                yield FieldChange(field=field, mode="add" if more else mode, value=value)

    def _keeps_someone(self) -> bool:
        """As in "put me on it, but keep Bo". "Keep Bo posted" is something else."""
        words = self.message.words
        return any(
            verb.spelling == "keep"
            and NameType.PERSON in who.names
            and not english.content(words[at:][:1])
            for at, (verb, who) in enumerate(pairwise(words), 2)
        )

    def _said_before(self, field: str, clause: ParsedClause) -> str:
        """The value that "update the due date" leaves out, if the talk has just given one."""
        bare = any(one == NewValue(field) for one in clause.new_values)
        if clause.complete or not bare or clause.says(("change", "clear", "remove")):
            return ""
        if field == "description":
            is_news = len(self.background.split()) > MAX_POINTING_WORDS
            return self.background if is_news else ""
        turn, words = next(self.selector.thread.turns(), (None, []))
        if (
            not turn
            or turn.author == RELAY
            or field not in ("due", "estimate", "priority", "cycle")
        ):
            return ""
        names = names_in(words, NAME_TYPES[field])
        return names[0] if len(names) == 1 else ""

    def of_loose_names(self, clause: ParsedClause) -> list[FieldChange]:
        """For a change in which the tagger saw no value: the one name that could be it."""
        found = {
            (field, word.names[name_type]): word
            for word in english.content(clause.loose)
            for field, name_type in NAME_TYPES.items()
            if name_type in word.names and field not in ("due", "estimate", "team")
        }
        if len(found) != 1 or clause.says(("not", "no", "from", "off", "out", "remove", "drop")):
            return []
        clause.guessed = True
        [((field, _), word)] = found.items()
        return list(
            self.of_new_value(NewValue(field, FIELDS[field].modes[0], phrase_of(word)), clause)
        )

    def conditions(self, clause: ParsedClause) -> tuple[Condition, ...]:
        found: list[Condition] = []
        for criterion in clause.criteria:
            if clause.group_by == criterion.field and criterion.words.spelling in ("their", "who"):
                continue  # "Who has the most on their plate?"
            if criterion.words.spelling in ("we", "our") and criterion.field in _PEOPLE:
                continue  # The whole team is no condition.
            others = (one for one in clause.criteria if one is not criterion)
            if criterion.words.spelling in english.IT and criterion.field in {
                one.field for one in others
            }:
                continue  # "The Android ticket, is anything blocking that?"
            if criterion.field not in FILTERS:
                clause.unplaced.append(clause.said.text)
                continue
            for condition in self._conditions(criterion, clause):
                either = criterion.alternative or condition.field not in ("label", "text")
                same = [one for one in found if either and _are_alternatives(one, condition)]
                if same:
                    values = tuple(dict.fromkeys(same[-1].values + condition.values))
                    found[found.index(same[-1])] = condition.model_copy(update={"values": values})
                else:
                    found.append(condition)
        return tuple(dict.fromkeys(found))

    def _conditions(self, criterion: Criterion, clause: ParsedClause) -> Iterator[Condition]:
        field, test, words = criterion.field, criterion.test, criterion.words
        values = criterion.implied
        if field == "assignee" and words.text and _is_nobody(words, removing=False):
            test = "empty"
        elif values or test == "empty" or FILTERS[field] is ValueType.FLAG or not words.text:
            pass
        elif FILTERS[field] is ValueType.TICKET:
            values = words_for(self.selector.of(words, clause))
        elif FILTERS[field] is ValueType.TEXT:
            values = (self._text(words, clause),)
        elif field == "updated" and criterion.negated and not words.names(NameType.DATE):
            values = (words.text if dates.length(words.text) else STALE_AFTER,)
        elif field == "assignee" and self._owners and words.spelling in english.THIRD_PERSON:
            values = self._owners
        else:
            typed = _field_by_type(field, words)
            clause.guessed |= typed != field
            field, values = typed, tuple(self._values(typed, words, clause))
        if field == "due" and test in _DATE_TESTS:
            test, values = "is", tuple(f"{_DATE_TESTS[test]} {value}" for value in values)
        if field == "assignee" and values != ("me",):
            self._owners = values
        # "Frontend bugs" have both labels.
        apart = field == "label" and len(values) > 1 and not spellings_of(words) & {"or", "/"}
        for some in [(value,) for value in values] if apart else [values]:
            yield Condition(field=field, test=test, values=some, negated=criterion.negated)

    def _values(self, field: str, words: Phrase, clause: ParsedClause) -> list[str]:
        """The names in the words, or else the words, which the tracker may know better."""
        names = words.names(NAME_TYPES[field]) if field in NAME_TYPES else []
        if field == "link":
            clause.guessed |= not names
            own = names_in(self.message.words, NameType.LINK)[-1:]
            return names or own or self._pointed_at(field, words) or [""]
        if keys := words.names(NameType.TICKET):  # "The same priority as ENG-4."
            clause.guessed = True
            return keys[:1]
        if field == "assignee":
            return self._people(words, clause)
        points = words.names(NameType.PERSON) or spellings_of(words) & _SAID_ABOVE
        if points and not names and (earlier := self._pointed_at(field, words)):
            clause.guessed = True
            return earlier
        if FILTERS[field] is ValueType.DAY:
            return [" ".join(_spelt(word) for word in words.words).replace(" 's", "'s")]
        unnamed = [
            word.spelling
            for word in english.content(words.words)
            if NAME_TYPES.get(field) not in word.names and word.spelling not in FIELDS[field].words
        ]
        if field == "label" and (unnamed or not names):
            return _listed(words)
        if field == "cycle" and not names:
            said = spellings_of(words)
            when = [f"{way} sprint" for way, ways in _WHEN.items() if said & english.words(ways)]
            if not when and said & _OUR_CYCLE:  # "The sprint that we are in."
                clause.guessed, when = True, ["this sprint"]
            return when if len(when) == 1 and "after" not in said else [words.text]
        clause.guessed |= bool(names and unnamed)
        if field == "status" and len(names) == 1 and english.WAITING.issuperset(unnamed):
            return names
        if field in ("cycle", "status", "project") and unnamed:  # "The sprint after next."
            return [_unquoted(words.text)]
        return names or [_unquoted(words.text)]

    def _people(self, words: Phrase, clause: ParsedClause) -> list[str]:
        # A mention stays as typed, since it says exactly who is meant.
        named = [
            word.text if Form.MENTION in word.forms else word.names[NameType.PERSON]
            for word in words.words
            if NameType.PERSON in word.names
        ]
        said = spellings_of(words)
        # "To mark" says that a person is meant, and "mark" alone does not.
        clause.guessed |= any(
            NameType.PERSON in word.names and is_everyday(word) and before.spelling != "to"
            for before, word in pairwise(clause.said.words)
            if word in words.words
        )
        if "@" in words.text[1:] and " " not in words.text:  # An email address.
            return [words.text]
        if said & english.ME or (not named and said & _TAKING):
            named.append("me")
        if not named and said & english.THIRD_PERSON:
            thread = self.selector.thread
            before = [word for word in self.message.words if word.start < words.words[0].start]
            just_named = names_in(before[::-1], NameType.PERSON)
            clause.guessed |= len(just_named) != 1
            spoken_of = just_named or thread.names(NameType.PERSON)
            speakers = [turn.author for turn, _ in thread.turns()]
            others = [
                who for who in spoken_of + speakers if who not in (RELAY, thread.request.author)
            ]
            named = others[:1]
        return named or [words.text]

    def _pointed_at(self, field: str, words: Phrase) -> list[str]:
        """For "Chen's link" or "the date that we agreed on"."""
        turns = self.selector.thread.said_by(words.words) if field in NAME_TYPES else []
        if field == "link" and not words.names(NameType.PERSON):
            turns = list(self.selector.thread.turns())
        found = (names_in(said, NAME_TYPES[field]) for _, said in turns)
        return next(filter(None, found), [])[-1:]

    def _text(self, words: Phrase, clause: ParsedClause) -> str:
        """The words themselves, unless they only point at others, as "what Bo said" does."""
        if any(Form.QUOTED in word.forms for word in words.words):
            return _unquoted(words.text)
        own = [w for w in english.content(words.words) if NameType.PERSON not in w.names]
        titled = any(one.field == "title" and one.words is words for one in clause.new_values)
        if own and not titled and _THE_TALK.issuperset(word.spelling for word in own):
            clause.guessed = True
            thread = [turn for turn in self.selector.thread.request.thread if turn.author != RELAY]
            return "\n".join(f"{turn.author}: {turn.text}" for turn in thread)
        points = spellings_of(words) & (english.IT | _SAID_ABOVE)
        above = self.selector.thread.request.thread[-1:]
        if above and points and not titled and [word.spelling in _SHOWN for word in own] == [True]:
            clause.guessed = True
            return as_text(above[0].text) if above[0].author == RELAY else above[0].text
        people, turns = words.names(NameType.PERSON), self.selector.thread.said_by(words.words)
        theirs = people and turns and len(words.words) <= MAX_POINTING_WORDS
        if not (theirs and spellings_of(words) & {"what", "'s"}):
            if not points or any(word.spelling not in _SAID_ABOVE for word in own):
                return _unquoted(words.text)
            if len(words.words) > 1 and not own and words.words[0].spelling in english.IT:
                return words.text  # "It's back."
        clause.guessed = True
        # "Nice find. Save that as a comment" is about the turn before.
        is_a_remark = turns and len(self.background.split()) <= MAX_POINTING_WORDS
        own_words = "" if people or is_a_remark else self.background
        said = own_words or next((turn.text for turn, _ in turns), "")
        return quoted[1] if titled and (quoted := _QUOTATION.search(said)) else said


def _field_by_type(field: str, words: Phrase) -> str:
    if field not in NAME_TYPES or words.names(NAME_TYPES[field]):
        return field
    if field == "assignee" and spellings_of(words) & english.ME:
        return field
    if words.spelling in ("hers", "his", "mine", "theirs"):
        return "assignee"
    content = english.content(words.words)
    fitting = (
        other
        for other, name_type in NAME_TYPES.items()
        if other != "estimate" and content and all(name_type in word.names for word in content)
    )
    typed = next(fitting, field)
    # A label may be named like anything else, and Relay may not know of it yet.
    return field if field == "label" and typed not in ("priority", "project", "status") else typed


def _is_nobody(words: Phrase, *, removing: bool) -> bool:
    said = spellings_of(words)
    named = words.names(NameType.PERSON) or said & (english.ME | english.THIRD_PERSON)
    return not named and (removing or bool(said & english.NOBODY))


def _are_alternatives(one: Condition, other: Condition) -> bool:
    alike = (one.field, one.test, one.negated) == (other.field, other.test, other.negated)
    narrows = one.field == "status" and {"open", "closed", "started"} & {*one.values, *other.values}
    return alike and one.test == "is" and FILTERS[one.field] is not ValueType.DAY and not narrows


def _listed(words: Phrase) -> list[str]:
    """Each name in "bug, ui and needs design"."""
    names = [""]
    for word in words.words:
        if word.spelling in english.AND | {","}:
            names.append("")
        elif word.spelling not in ("the", "a", "label", "labels", "tag", "tags", '"'):
            names[-1] += f" {word.text}"
    return [name.strip() for name in names if name] or [""]


def _spelt(word: Word) -> str:
    return word.spelling if Form.MISSPELT in word.forms else word.text


def _unquoted(text: str) -> str:
    text = text.strip().lstrip(":,").strip().rstrip(",;")
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in _QUOTES else text
