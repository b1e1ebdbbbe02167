"""The operations of a message's clauses about tickets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from integrations.operations import (
    Condition,
    FieldChange,
    GetTicket,
    ListTickets,
    Operation,
    Selection,
)
from integrations.ticket_fields import FILTERS
from routing.conversations.text import without_call
from routing.understand.assembly import amendments, english, new_tickets
from routing.understand.assembly.clauses import Criterion, ParsedClause, fields_named, names_in
from routing.understand.assembly.edits import Edit, edits_in, has_value, paired
from routing.understand.assembly.second_thoughts import CORRECTING
from routing.understand.assembly.selections import ReferenceResolver, fitting, related
from routing.understand.assembly.values import ValueReader
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType

_BESIDE_A_REPEAT = CORRECTING | english.words("well what plus")
_RESTATING = english.words(
    "update change fix set mark move reflect show make match leave keep instead"
)
_EXCLUSIVE = ("assignee", "project", "team")
_NARROWS = re.compile(
    r"^(?:@\w+ )?(?:(?:ok|now|and|,) )*(?:only|just)\b(?! (?:show|list|give|tell|check|\w+ing))"
    r"|\b(?:narrow|filter) (?:it|that|this|them|down)\b|\b(?:from|of|in|on) th(?:at|is) list\b"
    r"|\bin there\b"
)
_EACH = english.TICKETS | english.words("all every any each everything anything")
_AS_WELL = english.words("too also well")


@dataclass
class TicketWork:
    """Goes through a message's clauses in order, since each may lean on those before it."""

    selector: ReferenceResolver
    values: ValueReader
    _last_changes: list[FieldChange] = field(default_factory=list)
    _waiting: list[Selection] = field(default_factory=list)  # For the next clause's values.

    def mention(self, clause: ParsedClause) -> None:
        """Background may say what a later "it" is."""
        keys = clause.said.names(NameType.TICKET)
        targets = [clause.said] if keys and not clause.targets else clause.targets
        if targets and not self._last_changes and not self.selector.titles:
            found = self.selector.of(targets[0], clause)
            if keys and not clause.targets:
                found = [Selection(keys=tuple(keys), one=len(keys) > 1)]
            if keys or not self.selector.mentioned:  # A key says more than a later description.
                self.selector.subject = [each for each in found if not each.is_empty]
        self.selector.mentioned += keys

    def change(self, clause: ParsedClause, following: ParsedClause | None) -> list[Edit] | None:
        """None if it is not clear what is to be done, and empty if it only supports another."""
        goes_on = following if following and following.kind is Kind.CHANGE else None
        before = self.selector.subject
        tickets = self._select(clause) if _names_tickets(clause) else []
        changes = self.values.changes(clause)
        if tickets in ([], before) and self._only_restates(clause, changes):
            own = [word.spelling for word in english.content(clause.loose)]
            clause.guessed |= len(own) > 1
            own = [word for word in own if not word.endswith("ly")]  # "And separately,"
            if not changes and _opens_with_and(clause) and own and _RESTATING.isdisjoint(own):
                clause.unplaced.append(clause.said.text)
            return []
        if tickets and goes_on and not (changes or clause.repeats) and self._leads_to(goes_on):
            if _names_keys(goes_on) and len(english.content(clause.loose)) > 1:
                clause.guessed = True  # "ENG-1 takes all week, so give ENG-6 to Bo" is a reason.
                return []
            known = [each for each in tickets if not each.is_empty]
            self._waiting = self.selector.subject = [*self._waiting, *known]
            return []
        if not self._last_changes and self._opens_with_an_answer(clause):
            clause.repeats = clause.guessed = True
        if not changes or clause.repeats:
            changes = (self._repeated(clause) if tickets or changes else []) + changes
        changes = changes or self.values.of_loose_names(clause)
        if all(one.is_empty for one in (*tickets, *before)) and goes_on and _names_keys(goes_on):
            # "Close and archive ENG-4", or "close these:" above a list.
            clause.guessed, tickets = True, self._select(goes_on)
        if self._waiting and clause.criteria and not _names_keys(clause):
            # "Of my tickets, close those in review."
            some = tickets[0].model_copy(update={"keys": ()})
            parts = (amendments.among(one, some) for one in self._waiting)
            clause.guessed, tickets = True, list(filter(None, parts))
        elif self._waiting and tickets not in ([], self._waiting) and not clause.excepted:
            clause.guessed, tickets = True, [*self._waiting, *tickets]
        edits = [] if tickets or before else self._completed(clause, changes)
        tickets = tickets or [one for one, _ in edits[-1:]] or self._unnamed(clause, changes)
        if any([change.value] == tickets for change in changes):
            tickets = self._the_other(tickets, clause)
        self.selector.subject, self._waiting = tickets, []
        if not changes or clause.unplaced:
            return None
        self._last_changes = changes
        for change in changes:
            self.selector.relate(tickets, change)
        if clause.with_children:
            tickets = [*tickets, related("parent", tickets)]
        edits += paired(tickets, changes, clause)
        return self._unlabelled(clause, edits) + edits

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

    def _opens_with_an_answer(self, clause: ParsedClause) -> bool:
        """After "which ticket?", "ENG-13, and put it in Todo" still wants what was asked first."""
        words, thread = (
            [w for w in clause.said.words if NameType.RELAY not in w.names],
            self.selector.thread,
        )
        is_apart = len(words) > 1 and NameType.TICKET in words[0].names and words[1].text in ",."
        asked = is_apart and thread.relay_asked_author and not clause.complete
        return asked and "which ticket" in thread.request.thread[-1].text.casefold()

    def _the_other(self, tickets: list[Selection], clause: ParsedClause) -> list[Selection]:
        """In "it is a duplicate of that one", the two words cannot mean the same ticket."""
        others = [key for key in self.selector.thread.keys if key not in tickets[0].keys]
        if len(others) != 1 or _names_keys(clause):
            return tickets
        clause.guessed = True
        return [Selection(keys=(others[0],))]

    def _only_restates(self, clause: ParsedClause, changes: list[FieldChange]) -> bool:
        """As the end of "ENG-4 is ready for review, so update its status" does."""
        said = {change.field for change in self._last_changes}
        adds = any(has_value(change) or change.field not in said for change in changes)
        return bool(said) and not (adds or _has_loose_names(clause))

    def _leads_to(self, following: ParsedClause) -> bool:
        """Whether tickets that are named with no value are for the next clause to change."""
        return bool(following.new_values) and not (self._last_changes and _names_tickets(following))

    def is_there_already(self, clause: ParsedClause) -> bool:
        """ "Put it under ENG-5 as a subtask" is about the ticket that the thread speaks of."""
        moves = [one.field for one in clause.new_values] == ["parent"] and clause.says(("it",))
        creates = clause.says(english.words("create file new open add raise log"))
        others = {*self.selector.thread.focus[0]} - {*clause.said.names(NameType.TICKET)}
        return moves and bool(others) and not (creates or clause.complete)

    def create(self, clause: ParsedClause) -> list[list[FieldChange]]:
        tickets = new_tickets.split(clause, self.values)
        for changes in tickets if (tracker := self._tracker(clause)) else ():
            beside = any(change.field == "team" for change in changes)
            changes.append(
                FieldChange(field="team", mode="add" if beside else "set", value=tracker)
            )
        titled = any(change.field == "title" for change in tickets[0])
        if not (titled or self.values.background) and (searched := self._last_search()):
            clause.guessed = True  # "File one, then."
            tickets[0].append(FieldChange(field="title", value=searched))
        self.selector.subject = [self.add_new(tickets)]
        self._last_changes = tickets[-1]
        return tickets

    def add_new(self, tickets: Sequence[list[FieldChange]]) -> Selection:
        """From here on, words can refer to these new tickets."""
        titles, start = self.selector.titles, len(self.selector.titles)
        titles += (" ".join(str(c.value) for c in one if c.field == "title") for one in tickets)
        return Selection(new=tuple(range(start, len(titles))))

    def read(self, clause: ParsedClause) -> list[Operation]:
        found = self._select(clause) if _names_tickets(clause) or self._tracker(clause) else []
        goes_on = clause.repeats or clause.corrects or _NARROWS.search(clause.said.spelling)
        last = self._last_list() if goes_on else None
        if len(found) == 1 and found[0].keys and self._cannot_be_among(found[0]):
            found = [Selection(conditions=found[0].conditions)]
        if last and not clause.targets:
            own = found[0].conditions if found else ()
            kept = [
                one for one in last.tickets.conditions if one.field not in {c.field for c in own}
            ]
            found = [Selection(conditions=(*kept, *own))]
        if not found and (keys := names_in(clause.loose, NameType.TICKET)):
            found = [Selection(keys=tuple(keys))]
        if not found and clause.says(("it", "its")) and self.selector.thread.focus[0]:
            found = self.selector.unnamed(clause)
        # "Do we have a ticket for that?" is about the problem that was just told of.
        about_it = clause.says(("for", "about")) and clause.says(("this", "that", "it"))
        about_it |= bool(self.values.background) and clause.says(("already", "existing"))
        if about_it and all(each.is_empty for each in (*found, *self.selector.subject)):
            return [ListTickets(tickets=Selection(description=self.values.background, one=True))]
        found = found or self.selector.subject or [Selection()]
        if clause.with_children and not any(one.field == "parent" for one in clause.criteria):
            found = [related("parent", found)]
        self.selector.subject = found
        summary = last.summary if last and clause.summary == "list" else clause.summary
        return [
            GetTicket(tickets=each)
            if _is_named(each, clause)
            else ListTickets(
                tickets=each, summary=summary, group_by=clause.group_by, ranking=clause.ranking
            )
            for each in found
        ]

    def repeats_a_change(self, clause: ParsedClause) -> bool:
        """ "Same for ENG-9" is a read after a read, and a change after a change."""
        if clause.complete or clause.new_values or not clause.targets or clause.criteria:
            return clause.kind is Kind.CHANGE
        bare = not english.content(clause.loose) and not self._last_changes
        if not bare or not (clause.repeats or clause.corrects or clause.kind is Kind.CHANGE):
            return clause.kind is Kind.CHANGE
        last = self.selector.thread.last_operations
        changed = any(one.effect != "read" for one in last)
        clause.guessed |= changed and clause.kind is Kind.READ
        return changed if last else clause.kind is Kind.CHANGE

    def turn_to_read_if_correcting(self, clause: ParsedClause) -> None:
        """After a list, "sorry, I meant Checkout" asks for another list and changes nothing."""
        if not clause.corrects or clause.complete or _names_tickets(clause):
            return
        last = self.selector.thread.last_operations
        filters = all(one.field in FILTERS for one in clause.new_values)
        if last and filters and all(isinstance(one, ListTickets) for one in last):
            clause.criteria = [
                Criterion(one.field, words=one.words, implied=tuple(filter(None, [one.implied])))
                for one in clause.new_values
            ]
            clause.kind, clause.new_values = Kind.READ, []

    def _select(self, clause: ParsedClause) -> list[Selection]:
        found = [one for phrase in clause.targets for one in self.selector.of(phrase, clause)]
        plain = [one for one in found if one.keys and one == Selection(keys=one.keys)]
        if len(plain) > 1:
            keys = dict.fromkeys(key for one in plain for key in one.keys)
            found = [Selection(keys=tuple(keys)), *(one for one in found if one not in plain)]
        conditions = self.values.conditions(clause)
        if (tracker := self._tracker(clause)) and plain:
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

    def _unnamed(self, clause: ParsedClause, changes: list[FieldChange]) -> list[Selection]:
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

    def _leftovers(self, clause: ParsedClause) -> str:
        """With no ticket in sight, the words that have no other use may describe one."""
        thread = self.selector.thread.request
        if thread.thread or thread.in_a_ticket or clause.complete:
            return ""
        # The first is the verb.
        own = [w for w in english.content(clause.loose)[1:] if not fields_named([w])]
        heading = self.values.background if self.values.background.endswith(":") else ""
        return " ".join(word.text for word in own) if len(own) > 1 else without_call(heading[:-1])

    def _repeated(self, clause: ParsedClause) -> list[FieldChange]:
        """The changes that "ditto ENG-13", or a ticket alone, asks for again."""
        own = {word.spelling for word in english.content(clause.loose)} - _BESIDE_A_REPEAT
        if own and not (clause.repeats or clause.corrects):
            return []
        clause.guessed |= clause.corrects or not (clause.repeats or clause.says(_AS_WELL))
        if self._last_changes:
            return [change for change in self._last_changes if change.field != "title"]
        for requests in self.selector.thread.earlier_requests():
            if edits := edits_in(requests):
                clause.guessed |= len({tickets for tickets, _ in edits}) > 1
                clause.guessed |= not all(one.stated and not one.wait for one in requests)
                clause.mistaken = _mistaken(clause, edits)
                return list(dict.fromkeys(change for one, change in edits if one == edits[-1][0]))
            if not (clause.repeats or clause.corrects):
                break
        return []

    def _completed(self, clause: ParsedClause, changes: list[FieldChange]) -> list[Edit]:
        """The request that Relay has just asked about, if these are the values that it lacked."""
        thread = self.selector.thread
        edits = edits_in(thread.last_requests) if thread.relay_asked else []
        lacking = [edit for edit in edits if not has_value(edit[1])]
        if not (lacking and changes):
            return []
        clause.guessed |= not all(request.stated for request in thread.last_requests)
        return [edit for edit in edits if edit not in lacking] + lacking

    def _unlabelled(self, clause: ParsedClause, edits: list[Edit]) -> list[Edit]:
        """ "I meant feature" takes the label off that was added by mistake."""
        labelled = [one for one, new in edits if (new.field, new.mode) == ("label", "add")]
        if (
            not (clause.corrects and labelled)
            or _names_tickets(clause)
            or self.selector.thread.proposal
        ):
            return []
        return [
            (labelled[0], old.model_copy(update={"mode": "remove"}))
            for _, old in edits_in(self.selector.thread.last_requests)
            if (old.field, old.mode) == ("label", "add") and (labelled[0], old) not in edits
        ]

    def _tracker(self, clause: ParsedClause) -> str:
        trackers = self.selector.thread.request.vocabulary.trackers
        named = {word.spelling for word in clause.loose}.intersection(trackers)
        return min(named) if len(named) == 1 else ""

    def _cannot_be_among(self, tickets: Selection) -> bool:
        """No ticket is its own blocker, and none of Bo's is in a list of Ana's."""
        if any(one.values == tickets.keys for one in tickets.conditions):
            return True
        last = self._last_list() if tickets.conditions else None
        return any(
            one.field == other.field in _EXCLUSIVE
            and one.test == other.test == "is"
            and not (one.negated or other.negated or {*one.values} & {"me", *other.values})
            and other.values != ("me",)
            for one in tickets.conditions
            for other in (last.tickets.conditions if last else ())
        )

    def _last_search(self) -> str:
        if not (self.selector.thread.relay_spoke_last and (last := self._last_list())):
            return ""
        texts = [
            text for one in last.tickets.conditions if one.field == "text" for text in one.values
        ]
        return last.tickets.description or " ".join(texts)

    def _last_list(self) -> ListTickets | None:
        last = self.selector.thread.last_operations
        return next((each for each in last if isinstance(each, ListTickets)), None)


def _mistaken(clause: ParsedClause, earlier: Sequence[Edit]) -> list[str]:
    """After "I meant ENG-5": the ticket that is turned down, or else the one that was changed."""
    changed = {key for tickets, _ in earlier for key in tickets.keys}
    refused = {key for words in clause.unwanted for key in words.names(NameType.TICKET)}
    meant = {key for words in clause.targets for key in words.names(NameType.TICKET)}
    wrong = changed & refused or (changed if clause.corrects and len(changed) == 1 else set())
    return sorted(wrong - meant) if clause.targets else []


def _names_tickets(clause: ParsedClause) -> bool:
    return bool(clause.targets or clause.criteria or clause.excepted)


def _opens_with_and(clause: ParsedClause) -> bool:
    return any(word.spelling in english.AND for word in clause.said.words[:1])


def _moves_cycle(clause: ParsedClause) -> bool:
    return any((one.field, one.mode) == ("cycle", "set") for one in clause.new_values)


def _names_keys(clause: ParsedClause) -> bool:
    return any(target.names(NameType.TICKET) for target in clause.targets)


def _has_loose_names(clause: ParsedClause) -> bool:
    return any(word.names.keys() - {NameType.RELAY} for word in english.content(clause.loose))


def _is_named(tickets: Selection, clause: ParsedClause) -> bool:
    """Whether a read shows these very tickets, and does not look for any."""
    looks = tickets.conditions or tickets.excluding or clause.summary != "list" or clause.group_by
    return not (looks or clause.ranking) and bool(
        tickets.keys or tickets.one or (clause.targets and tickets.is_empty)
    )
