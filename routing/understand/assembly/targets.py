"""Which tickets a clause is about, going by its keys, descriptions and conditions."""

from collections.abc import Sequence
from dataclasses import dataclass

from integrations.operations import Condition, FieldChange, Selection
from routing.conversations.text import without_call
from routing.understand.assembly import english
from routing.understand.assembly.clauses import ParsedClause, fields_named, names_in
from routing.understand.assembly.edits import Edit
from routing.understand.assembly.selections import ReferenceResolver, fitting
from routing.understand.assembly.values import ValueReader
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType

_EACH = english.TICKETS | english.words("all every any each everything anything")


@dataclass
class TargetReader:
    selector: ReferenceResolver
    values: ValueReader

    def select(self, clause: ParsedClause) -> list[Selection]:
        found = [one for phrase in clause.targets for one in self.selector.of(phrase, clause)]
        plain = [one for one in found if one.keys and one == Selection(keys=one.keys)]
        if len(plain) > 1:
            keys = dict.fromkeys(key for one in plain for key in one.keys)
            found = [Selection(keys=tuple(keys)), *(one for one in found if one not in plain)]
        conditions = self.values.conditions(clause)
        if (tracker := self.tracker(clause)) and plain:
            keys = dict.fromkeys(f"{key} in {tracker}" for key in found[0].keys)
            found[0] = found[0].model_copy(update={"keys": tuple(keys)})
        elif tracker and (conditions or clause.kind is Kind.READ):
            conditions += (Condition(field="team", values=(tracker,)),)
        names_one = sum(len(one.names(NameType.TICKET)) for one in clause.targets) == 1
        points_at_one = found and found == self.selector.subject and len(found[0].keys) == 1
        if conditions and (names_one or points_at_one):
            clause.guessed, conditions = True, ()  # They only tell more of the one ticket.
        elif conditions and len(found) == 1 and len(found[0].keys) == 1:
            found = [Selection(keys=tuple(self.selector.thread.listed), one=clause.says(["one"]))]
        if conditions == (Condition(field="status", values=("open",)),) and _moves_cycle(clause):
            clause.guessed = True  # What is unfinished is rolled over from the current cycle.
            conditions += (Condition(field="cycle", values=("this sprint",)),) * (not found)
        if conditions and not found and clause.kind is Kind.CHANGE:
            found = self.selector.within_sight(clause) or self._one_described(clause)
        if not found:
            found = [Selection()] if conditions else self.selector.unnamed(clause)
        excluding = tuple(
            one for phrase in clause.excepted for one in self.selector.excepted(phrase, clause)
        )
        return [
            one.model_copy(
                update={
                    "conditions": one.conditions + conditions,
                    "excluding": one.excluding + excluding,
                    "one": one.one
                    and not excluding
                    and (not conditions or clause.kind is not Kind.READ),
                }
            )
            for one in found
        ]

    def part_of(self, earlier: Sequence[Edit], clause: ParsedClause) -> Selection | None:
        """The tickets that "only the urgent ones" or "leave out ENG-7" picks from earlier edits."""
        keys = tuple(clause.said.names(NameType.TICKET))
        own = {key for tickets, _ in earlier for key in tickets.keys}
        if any(tickets.conditions for tickets, _ in earlier):
            own |= {*keys, ""}
        if keys:
            both_ways = clause.excepted and any(
                one.names(NameType.TICKET) for one in clause.targets
            )
            return Selection(keys=keys) if {*keys} < own and not both_ways else None
        if len(own) < 2 and "" not in own:
            return None
        if conditions := self.values.conditions(clause):
            return Selection(conditions=conditions)
        named = [one for one in (*clause.targets, *clause.excepted) if english.content(one.words)]
        found = [one for words in named for one in self.selector.of(words, clause)]
        # "Leave Dara's as it is." In "it can stay in Todo", Todo is not which but where.
        owners = [word for word in clause.loose if word.names.keys() - {NameType.STATUS}]
        if not found and (fit := fitting(owners)):
            return Selection(conditions=fit)
        return found[0] if len(found) == 1 and not found[0].is_empty else None

    def unnamed(self, clause: ParsedClause, changes: list[FieldChange]) -> list[Selection]:
        taken_off = [
            one.value for one in changes if (one.field, one.mode) == ("assignee", "remove")
        ]
        if taken_off and clause.says(("everything", "all")):  # "Move everything from Bo to Ana."
            clause.guessed = True
            return [
                Selection(conditions=(Condition(field="assignee", values=(str(taken_off[0]),)),))
            ]
        if keys := names_in(clause.loose, NameType.TICKET):
            clause.guessed = True
            return [Selection(keys=tuple(keys))]
        if any(word.spelling in english.RELATIVES | english.OTHERS for word in clause.loose):
            clause.guessed |= not any(one.field in ("parent", "duplicate_of") for one in changes)
        found = self.selector.unnamed(clause)
        if changes and found == [Selection()] and (about := self._leftovers(clause)):
            clause.guessed = True
            return [Selection(description=about, one=True)]
        return found

    def tracker(self, clause: ParsedClause) -> str:
        trackers = self.selector.thread.request.vocabulary.trackers
        named = {word.spelling for word in clause.loose}.intersection(trackers)
        return min(named) if len(named) == 1 else ""

    def _one_described(self, clause: ParsedClause) -> list[Selection]:
        """ "My ticket, the calendar one" is one of the author's, and not all of them."""
        last = max((word.end for one in clause.criteria for word in one.words.words), default=0)
        nouns = [word for word in clause.loose if word.spelling in ("ticket", "issue", "one")]
        if clause.complete or clause.says(_EACH):
            return []
        if not nouns:
            return [Selection(one=True)] if clause.says(("ticket",)) else []
        own = [
            word.text
            for word in english.content(clause.loose)
            if last < word.start < nouns[-1].start
        ]
        clause.guessed |= bool(own)
        return [Selection(description=" ".join(own), one=True)] if own else []

    def _leftovers(self, clause: ParsedClause) -> str:
        """With no ticket in sight, the words that have no other use may describe one."""
        thread = self.selector.thread.request
        if thread.thread or thread.in_a_ticket or clause.complete:
            return ""
        # The first is the verb.
        own = [w for w in english.content(clause.loose)[1:] if not fields_named([w])]
        heading = self.values.background if self.values.background.endswith(":") else ""
        return " ".join(word.text for word in own) if len(own) > 1 else without_call(heading[:-1])


def _moves_cycle(clause: ParsedClause) -> bool:
    return any((one.field, one.mode) == ("cycle", "set") for one in clause.new_values)
