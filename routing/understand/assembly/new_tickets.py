"""New tickets: which value goes with which title."""

import re

from integrations.operations import FieldChange
from routing.understand.assembly import english
from routing.understand.assembly.clauses import NewValue, ParsedClause, phrase_of
from routing.understand.assembly.values import ValueReader
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.types import Phrase
from routing.understand.tagging.words import NameType

_POINTS = english.words("point points pointer pt pts sp estimate estimated est size sized")
_AGAINST = english.words("not isn't no never was if unless")
# What follows a name that is meant as a value.
_REMARKS = {
    NameType.PRIORITY: ("priority", r"(?: pri|(?<=\d))"),
    NameType.PERSON: ("assignee", r" (?:'s |is |will |'ll |can )?(?:do|tak|own|pick|handl)\w*"),
}
_PLURALS = english.TICKETS | english.CHILDREN | english.words("tix chores features things")


def gathered(clauses: list[ParsedClause]) -> list[ParsedClause]:
    """One ticket may be asked for in one sentence, and named or described in the next."""
    kept: list[ParsedClause] = []
    for clause in clauses:
        last = next((one for one in kept[::-1] if one.kind is not Kind.BACKGROUND), None)
        if last and last.kind is clause.kind is Kind.CREATE and _are_one(last, clause):
            last.new_values += clause.new_values
            last.loose += clause.loose
            last.wait, last.guessed = last.wait or clause.wait, True
            words = (*last.said.words, *clause.said.words)
            last.said = Phrase(words=words, text=f"{last.said.text} {clause.said.text}")
        else:
            if last and last.kind is Kind.CREATE and (more := _told_afterwards(last, clause)):
                last.new_values, last.guessed = [*last.new_values, more], True
            kept.append(clause)
    return kept


def _told_afterwards(new: ParsedClause, talk: ParsedClause) -> NewValue | None:
    """The value in a remark such as "it's only low priority" or "Dara is doing both"."""
    if talk.kind is not Kind.BACKGROUND or new.complete or talk.says(_AGAINST):
        return None
    said = talk.said.spelling
    for word in talk.said.words if talk.says(english.IT | english.THEM) else ():
        for name_type, (field, cue) in _REMARKS.items():
            given = any(one.field == field for one in new.new_values)
            if (
                name_type in word.names
                and not given
                and re.search(re.escape(word.spelling) + cue, said)
            ):
                return NewValue(field, words=phrase_of(word))
    return None


def _are_one(first: ParsedClause, second: ParsedClause) -> bool:
    if first.complete or second.says(("another", "second", "separate")):
        return False
    # In "two bugs: this, and that", what stands before the first title is for both.
    earlier, later = ([one.field for one in each.new_values] for each in (first, second))
    announced = _count(first) > earlier.count("title") or first.says(("both", "each"))
    both_titled = "title" in earlier and "title" in later
    return not both_titled or (announced and not set(earlier) <= set(later))


def _count(clause: ParsedClause) -> int:
    """How many tickets the words before the first title announce."""
    titles = [one.words for one in clause.new_values if one.field == "title"]
    starts = [word.start for title in titles for word in title.words]
    head = [word for word in clause.said.words if word.start < min(starts, default=0)]
    for at, word in enumerate(head):
        number = word.names.get(NameType.NUMBER, "")
        nouns = {other.spelling for other in head[at + 1 : at + 4]}
        if number.isdecimal() and len(number) < 3 and nouns & _PLURALS and not nouns & _POINTS:
            return int(number)
    return 0


def split(clause: ParsedClause, values: ValueReader) -> list[list[FieldChange]]:
    """The changes of each new ticket, its title among them."""
    # It has nothing yet that could be taken off.
    changes = [one for one in values.changes(clause) if one.mode not in ("remove", "clear")]
    if not (clause.complete or clause.says(_POINTS)):  # A bare number may count the tickets.
        clause.guessed |= any(one.field == "estimate" for one in changes)
        count = FieldChange(field="estimate", value=str(_count(clause)))
        changes = [one for one in changes if one != count]
    titles = [at for at, change in enumerate(changes) if change.field == "title" and change.value]
    if not titles:  # The handler writes one from the thread, going by words such as these.
        pointers = [one.text for one in clause.targets if one.spelling.endswith(("thing", "stuff"))]
        changes += [FieldChange(field="title", value=words) for words in pointers[:1]]
    if len(titles) < 2:
        return [changes]
    tickets = [[changes[at]] for at in titles]
    for at, change in enumerate(changes):
        if change.field == "title":
            continue
        places = [place for place, other in enumerate(changes) if other.field == change.field]
        before = sum(title < at for title in titles)
        if not any(titles[0] < place < titles[-1] for place in places):
            owners = tickets
            if at > titles[-1] and not clause.says(("both", "all", "each", "them", "they")):
                clause.guessed = True
        else:
            # Values stand either ahead of their titles, or after them.
            ahead = places[0] < titles[0] and places[-1] < titles[-1]
            owners = tickets if not (before or ahead) else [tickets[before - (not ahead)]]
            clause.guessed = True
        for ticket in owners:
            ticket.append(change)
    return tickets
