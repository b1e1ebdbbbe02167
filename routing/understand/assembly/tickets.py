"""The changes and new tickets of a message's clauses."""

from collections.abc import Sequence

from integrations.operations import FieldChange, Selection
from routing.understand.assembly import (
    amendments,
    english,
    new_tickets,
    reads,
)
from routing.understand.assembly.clauses import ParsedClause
from routing.understand.assembly.edits import Edit, edits_in, has_value, paired
from routing.understand.assembly.second_thoughts import CORRECTING
from routing.understand.assembly.selections import related
from routing.understand.assembly.targets import TargetReader
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType

_BESIDE_A_REPEAT = CORRECTING | english.words("well what plus")
_RESTATING = english.words(
    "update change fix set mark move reflect show make match leave keep instead"
)
_AS_WELL = english.words("too also well")


class TicketWork:
    """Goes through a message's clauses in order, since each may lean on those before it."""

    def __init__(self, targets: TargetReader) -> None:
        self.targets, self.selector, self.values = targets, targets.selector, targets.values
        self.last_changes: list[FieldChange] = []
        self._waiting: list[Selection] = []  # For the next clause's values.

    def mention(self, clause: ParsedClause) -> None:
        """Background may say what a later "it" is."""
        keys = clause.said.names(NameType.TICKET)
        targets = [clause.said] if keys and not clause.targets else clause.targets
        if targets and not self.last_changes and not self.selector.titles:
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
        tickets = self.targets.select(clause) if clause.names_tickets else []
        changes = self.values.changes(clause)
        if tickets in ([], before) and self._only_restates(clause, changes):
            own = [word.spelling for word in english.content(clause.loose)]
            clause.guessed |= len(own) > 1
            own = [word for word in own if not word.endswith("ly")]  # "And separately,"
            if not changes and _opens_with_and(clause) and own and _RESTATING.isdisjoint(own):
                clause.unplaced.append(clause.said.text)
            return []
        if tickets and goes_on and not (changes or clause.repeats) and self._leads_to(goes_on):
            if goes_on.names_keys and len(english.content(clause.loose)) > 1:
                clause.guessed = True  # "ENG-1 takes all week, so give ENG-6 to Bo" is a reason.
                return []
            known = [each for each in tickets if not each.is_empty]
            self._waiting = self.selector.subject = [*self._waiting, *known]
            return []
        if not self.last_changes and self._opens_with_an_answer(clause):
            clause.repeats = clause.guessed = True
        if not changes or clause.repeats:
            changes = (self._repeated(clause) if tickets or changes else []) + changes
        changes = changes or self.values.of_loose_names(clause)
        if all(one.is_empty for one in (*tickets, *before)) and goes_on and goes_on.names_keys:
            # "Close and archive ENG-4", or "close these:" above a list.
            clause.guessed, tickets = True, self.targets.select(goes_on)
        if self._waiting and clause.criteria and not clause.names_keys:
            # "Of my tickets, close those in review."
            some = tickets[0].model_copy(update={"keys": ()})
            parts = (amendments.among(one, some) for one in self._waiting)
            clause.guessed, tickets = True, list(filter(None, parts))
        elif self._waiting and tickets not in ([], self._waiting) and not clause.excepted:
            clause.guessed, tickets = True, [*self._waiting, *tickets]
        edits = [] if tickets or before else self._completed(clause, changes)
        tickets = tickets or [one for one, _ in edits[-1:]] or self.targets.unnamed(clause, changes)
        if any([change.value] == tickets for change in changes):
            tickets = self._the_other(tickets, clause)
        self.selector.subject, self._waiting = tickets, []
        if not changes or clause.unplaced:
            return None
        self.last_changes = changes
        for change in changes:
            self.selector.relate(tickets, change)
        if clause.with_children:
            tickets = [*tickets, related("parent", tickets)]
        edits += paired(tickets, changes, clause)
        return self._unlabelled(clause, edits) + edits

    def create(self, clause: ParsedClause) -> list[list[FieldChange]]:
        tickets = new_tickets.split(clause, self.values)
        for changes in tickets if (tracker := self.targets.tracker(clause)) else ():
            beside = any(change.field == "team" for change in changes)
            changes.append(
                FieldChange(field="team", mode="add" if beside else "set", value=tracker)
            )
        titled = any(change.field == "title" for change in tickets[0])
        if not (titled or self.values.background) and (
            searched := reads.last_search(self.selector.thread)
        ):
            clause.guessed = True  # "File one, then."
            tickets[0].append(FieldChange(field="title", value=searched))
        self.selector.subject = [self.add_new(tickets)]
        self.last_changes = tickets[-1]
        return tickets

    def add_new(self, tickets: Sequence[list[FieldChange]]) -> Selection:
        """From here on, words can refer to these new tickets."""
        titles, start = self.selector.titles, len(self.selector.titles)
        titles += (" ".join(str(c.value) for c in one if c.field == "title") for one in tickets)
        return Selection(new=tuple(range(start, len(titles))))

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
        if len(others) != 1 or clause.names_keys:
            return tickets
        clause.guessed = True
        return [Selection(keys=(others[0],))]

    def _only_restates(self, clause: ParsedClause, changes: list[FieldChange]) -> bool:
        """As the end of "ENG-4 is ready for review, so update its status" does."""
        said = {change.field for change in self.last_changes}
        adds = any(has_value(change) or change.field not in said for change in changes)
        return bool(said) and not (adds or _has_loose_names(clause))

    def _leads_to(self, following: ParsedClause) -> bool:
        """Whether tickets that are named with no value are for the next clause to change."""
        return bool(following.new_values) and not (self.last_changes and following.names_tickets)

    def _repeated(self, clause: ParsedClause) -> list[FieldChange]:
        """The changes that "ditto ENG-13", or a ticket alone, asks for again."""
        own = {word.spelling for word in english.content(clause.loose)} - _BESIDE_A_REPEAT
        agrees = clause.says(english.AGREEING) and not clause.says(_AS_WELL | english.AND)
        if (own or agrees) and not (clause.repeats or clause.corrects):
            return []
        clause.guessed |= clause.corrects or not (clause.repeats or clause.says(_AS_WELL))
        if self.last_changes:
            return [change for change in self.last_changes if change.field != "title"]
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
            or clause.names_tickets
            or self.selector.thread.proposal
        ):
            return []
        return [
            (labelled[0], old.model_copy(update={"mode": "remove"}))
            for _, old in edits_in(self.selector.thread.last_requests)
            if (old.field, old.mode) == ("label", "add") and (labelled[0], old) not in edits
        ]


def _mistaken(clause: ParsedClause, earlier: Sequence[Edit]) -> list[str]:
    """After "I meant ENG-5": the ticket that is turned down, or else the one that was changed."""
    changed = {key for tickets, _ in earlier for key in tickets.keys}
    refused = {key for words in clause.unwanted for key in words.names(NameType.TICKET)}
    meant = {key for words in clause.targets for key in words.names(NameType.TICKET)}
    wrong = changed & refused or (changed if clause.corrects and len(changed) == 1 else set())
    return sorted(wrong - meant) if clause.targets else []


def _opens_with_and(clause: ParsedClause) -> bool:
    return any(word.spelling in english.AND for word in clause.said.words[:1])


def _has_loose_names(clause: ParsedClause) -> bool:
    return any(word.names.keys() - {NameType.RELAY} for word in english.content(clause.loose))
