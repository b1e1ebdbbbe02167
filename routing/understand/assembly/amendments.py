"""Later words that alter changes asked for earlier, in the message or in the proposal above it.

Whatever they do not speak of stays as it was.
"""

import re
from collections.abc import Sequence

from integrations.operations import FieldChange, Selection
from routing.understand.assembly import english
from routing.understand.assembly.clauses import COMMENT, DELETED, RELATION_FIELDS, ParsedClause
from routing.understand.assembly.edits import Edit, is_plain
from routing.understand.assembly.second_thoughts import CORRECTING
from routing.understand.tagging.words import NameType

_INSTEAD = english.words("instead rather")
_OTHER_WAY = re.compile(r"\b(?:other|wrong) way a?round\b|\bvice versa\b|\bbackwards\b")
_SWAP = re.compile(r"\b(?:swap|switch|flip|reverse) (?:th(?:em|ose|ese|at|e two)|it)\b(?! to\b)")
_ONE_MORE = english.words("and also too well then next after afterwards")
_ONLY = english.words("only just")
_LEAVING_OUT = english.KEEPING | english.words("without excluding minus drop exclude keeps")
# To ask for one of a group in place of another takes the other back.
_ALTERNATIVES = ({DELETED, "archived", "status"}, RELATION_FIELDS)


def swapped(edits: Sequence[Edit], clause: ParsedClause) -> list[Edit] | None:
    """After "the other way round"."""
    said = clause.said.spelling
    if not (_OTHER_WAY.search(said) or (_SWAP.search(said) and not clause.new_values)):
        return None
    if len(clause.new_values) == len(edits) and clause.unwanted:  # It has said which way itself.
        return None
    match edits:
        case [(tickets, FieldChange(value=Selection() as other) as change)]:
            return [(other, change.model_copy(update={"value": tickets}))]
        case [*before, (first, one), (second, other)] if (
            one.field == other.field and first != second
        ):
            return [*before, (first, other), (second, one)]
    return None


def spared(edits: Sequence[Edit], clause: ParsedClause, subject: Sequence[Selection]) -> list[Edit]:
    """Without the changes to fields that are to be left alone."""
    keys = set(clause.said.names(NameType.TICKET))
    return [
        (tickets, change)
        for tickets, change in edits
        if change.field not in clause.spared
        or not (keys >= {*tickets.keys} > set() if keys else tickets in subject or not subject)
    ]


def may_narrow(clause: ParsedClause) -> bool:
    """Whether it says "only" or "leave out", and gives no value of its own."""
    gives = any(
        one.mode != "remove" and one.field != DELETED and one.words.spelling not in english.IT
        for one in clause.new_values
    )
    # What follows "yes, except ENG-7" is the reason.
    gives &= not (clause.excepted and clause.says(english.AGREEING))
    signs = clause.says(_ONLY | _LEAVING_OUT) and not clause.says("?")
    return signs and not (gives or clause.complete or clause.actions)


def narrowed(edits: Sequence[Edit], clause: ParsedClause, some: Selection) -> list[Edit]:
    """For "leave out ENG-7" and "only the urgent ones"."""
    negated = any(one.negated for one in some.conditions)
    if (clause.says(_LEAVING_OUT) or clause.excepted) and not negated:
        return [(rest, change) for tickets, change in edits if (rest := without(tickets, some))]
    return [(part, change) for tickets, change in edits if (part := among(tickets, some))]


def alters_a_run(clause: ParsedClause, *, is_same: bool) -> bool:
    """The very same run can only be meant for another time."""
    corrects = clause.corrects or clause.unwanted or clause.says(CORRECTING)
    is_bare = not (clause.actions or clause.repeats or clause.complete)
    one_more = _ONE_MORE | ({"again", "another"} if is_same else {"now"})
    return bool(corrects or is_bare or is_same) and not clause.says(one_more)


def merged(
    proposed: Sequence[Edit], new: Sequence[Edit], clause: ParsedClause, listed: Sequence[str]
) -> list[Edit] | None:
    """What stays of a proposal beside new changes. None if they have nothing to do with it."""
    old = tuple(key for words in clause.unwanted for key in words.names(NameType.TICKET))
    corrects = clause.corrects or bool(clause.unwanted) or clause.says(_INSTEAD)
    own = {tickets for tickets, _ in proposed}
    inside = [one for one, _ in new if one in own or _is_among(one, listed)]
    if not inside:
        if old and {*old} <= {*listed}:  # "ENG-15 instead of ENG-9."
            unwanted = Selection(keys=old)
            return [(left, change) for one, change in proposed if (left := without(one, unwanted))]
        if clause.corrects:
            return [] if len(own) == 1 else None
        return list(proposed) if clause.repeats else None
    if not corrects and any(change.field == DELETED for _, change in proposed):
        return None  # Nothing is added to a ticket that is to go.
    kept = []
    for tickets, change in proposed:
        rest: Selection | None = tickets
        for some, other in new:
            if rest and some in inside and _replaces(other, change, corrects=corrects):
                rest = (
                    None
                    if {*some.keys} >= {*listed} > set() and is_plain(some)
                    else without(rest, some)
                )
        kept += [(rest, change)] if rest else []
    return kept


def without_replaced(new: list[list[FieldChange]], edits: list[Edit]) -> list[list[FieldChange]]:
    """The values of new tickets, less those that the edits set anew."""
    replaced = {
        (at, one.field) for tickets, one in edits if one.mode == "set" for at in tickets.new
    }
    return [[one for one in own if (at, one.field) not in replaced] for at, own in enumerate(new)]


def without(tickets: Selection, some: Selection) -> Selection | None:
    if is_plain(tickets) and is_plain(some):
        keys = tuple(key for key in tickets.keys if key not in some.keys)
        return Selection(keys=keys) if keys else None
    if some == tickets:
        return None
    return tickets.model_copy(update={"excluding": (*tickets.excluding, some)})


def among(tickets: Selection, some: Selection) -> Selection | None:
    if is_plain(tickets) and is_plain(some):
        keys = tuple(key for key in tickets.keys if key in some.keys)
        return Selection(keys=keys) if keys else None
    return some.model_copy(
        update={
            "keys": some.keys if is_plain(some) else tickets.keys or some.keys,
            "conditions": tuple(dict.fromkeys(tickets.conditions + some.conditions)),
            "excluding": tickets.excluding + some.excluding,
        }
    )


def _is_among(some: Selection, listed: Sequence[str]) -> bool:
    if some.description:
        return len(listed) > 1 and some.description.endswith((" one", " ones"))
    return bool(some.keys) and {*some.keys} <= {*listed}


def _replaces(new: FieldChange, old: FieldChange, *, corrects: bool) -> bool:
    if new.field != old.field:
        return corrects and any({new.field, old.field} <= group for group in _ALTERNATIVES)
    adds_up = new.field == COMMENT or {new.mode, old.mode} <= {"add", "remove"}
    if (new.field, new.mode, old.mode) == ("assignee", "add", "set"):
        return False
    return not adds_up or new.value == old.value or (corrects and new.mode == old.mode)
