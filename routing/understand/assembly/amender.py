"""Lets a clause alter what was asked before it, in its message or on the card above it."""

import re
from collections.abc import Sequence
from functools import cached_property

from integrations.operations import (
    Selection,
)
from routing.understand.assembly import (
    amendments,
    english,
    sparing,
)
from routing.understand.assembly.clauses import (
    REQUESTS,
    ParsedClause,
)
from routing.understand.assembly.drafts import RequestDraft
from routing.understand.assembly.edits import Edit, edits_in, has_value
from routing.understand.assembly.runs import WantedRun
from routing.understand.assembly.tickets import TicketWork
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType

_MAY_AMEND = frozenset(Kind) - {Kind.QUESTION, Kind.CODE_TASK, Kind.CANNOT, Kind.CREATE}
_GOING_ON = english.words("and also too instead actually no")
_THEN_THE_PROPOSAL = re.compile(r"\b(?:then|before) (?:do(?:ing)? )?(?:that|this|it)\W*$")


class Amender:
    """A waiting request that is altered joins `steps`, to be asked for anew."""

    def __init__(
        self, clauses: Sequence[ParsedClause], steps: list[RequestDraft], tickets: TicketWork
    ) -> None:
        self._clauses, self._steps, self._tickets = clauses, steps, tickets
        self._thread = tickets.selector.thread

    @cached_property
    def _proposed(self) -> list[RequestDraft]:
        """What the author has yet to confirm, ready to be asked for anew."""
        thread = self._thread
        return [RequestDraft.of(request, thread.proposed_keys) for request in thread.proposal]

    def cancel_last_request(self, clause: ParsedClause) -> None:
        """Straight after a request, "cancel that and..." is about it, and not about its ticket."""
        thread, said = self._thread, [word.spelling for word in clause.said.words]
        verb = next((one for one in clause.new_values if one.implied == "canceled"), None)
        if not verb or clause.complete or verb.words.spelling not in said:
            return
        pointer = "".join(said[said.index(verb.words.spelling) + 1 :][:1])
        is_a_ticket = clause.says(english.TICKET - {"one", "thing", "card"})
        if pointer not in ("that", "this", "it") or clause.names_keys or is_a_ticket:
            return
        changed = edits_in(thread.last_requests)
        clause.guessed |= bool(changed or thread.proposal)
        is_first = verb is clause.new_values[0] and thread.relay_spoke_last
        if not (is_first and (thread.proposal or (changed and pointer != "it"))):
            return
        clause.new_values.remove(verb)
        clause.amends, self._proposed = bool(thread.proposal), []
        clause.mistaken = [key for tickets, _ in changed for key in tickets.keys] or thread.focus[0]
        if not (clause.new_values or any(word.names for word in english.content(clause.loose))):
            clause.kind, clause.mistaken = Kind.FORBIDDEN if clause.amends else Kind.UNDO, []

    def amends(self, clause: ParsedClause) -> bool:
        """True if that is all the clause does."""
        steps = self._steps or self._proposed
        if clause.complete or not steps or not (self._steps or clause.kind in _MAY_AMEND):
            return False
        last, subject = steps[-1], self._tickets.selector.subject
        if not clause.spared and clause.kind not in REQUESTS and clause.says(english.KEEPING):
            clause.spared = sparing.names(clause.said.words)
        if not self._steps:
            clause.spared -= sparing.approved(clause.said)
        edits = None if clause.new_values else amendments.swapped(last.edits, clause)
        narrows = last.edits and amendments.may_narrow(clause)
        if narrows and (some := self._tickets.targets.part_of(last.edits, clause)):
            named = [one for one in last.edits if one[1].field in clause.spared] or last.edits
            others = [one for one in last.edits if one not in named]
            edits = others + amendments.narrowed(named, clause, some)
        edits = edits or amendments.spared(last.edits, clause, subject) or last.edits
        kept = [one for one in steps if not (one.run and one.run.action in clause.spared)]
        if edits == last.edits and len(kept) == len(steps):
            return False
        last.edits, self._steps[:], self._proposed = edits, kept, []
        for step in kept:
            step.clauses[0].guessed = True
        return not (clause.actions or (clause.new_values and not narrows))

    def change(self, clause: ParsedClause, following: ParsedClause | None) -> list[Edit] | None:
        """Under a proposal, changes to its tickets join it."""
        selector, [*proposed] = self._tickets.selector, self._proposed
        if self._steps or clause.complete or len(proposed) != 1 or proposed[0].run:
            return self._tickets.change(clause, following)
        [step] = proposed
        # A whole request of its own is for now, though the last one is for later.
        is_whole = clause.names_keys and not (clause.corrects or clause.says(_GOING_ON))
        if step.wait and not clause.wait and (is_whole or clause.says(("now",))):
            return self._tickets.change(clause, following)
        own = list(dict.fromkeys(tickets for tickets, _ in step.edits))
        if step.new:
            own = [self._tickets.add_new(step.new)]
        if not (
            selector.subject or english.content(w for one in clause.targets for w in one.words)
        ):
            selector.subject = [] if clause.criteria else own
        edits = self._tickets.change(clause, following)
        kept = amendments.merged(step.edits, edits or [], clause, self._thread.proposed_keys)
        refused = any(one.kind is Kind.FORBIDDEN for one in self._clauses)
        if refused and kept and len({change for _, change in step.edits}) == 1:
            kept = []  # "Don't delete it, just archive it."
        if not all(has_value(change) for _, change in edits or ()):
            # Relay has to ask first, so the card stays as it is.
            return [(Selection() if one.new else one, change) for one, change in edits or ()]
        if step.new and edits and all(tickets.new for tickets, _ in edits):
            step.new = amendments.without_replaced(step.new, edits)
        elif kept is None or step.new or not edits:
            return edits
        step.edits, clause.wait = kept or [], clause.wait or step.wait
        step.wait, step.clauses[0].guessed = clause.wait, bool(kept or step.new or clause.criteria)
        self._steps.append(step)
        return edits

    def replaces_a_run(self, clause: ParsedClause, run: WantedRun) -> bool:
        """Under a run's card, "on main" alters that run, and "now prod" asks for another."""
        meant = {
            run.action,
            *(name for one in clause.unwanted for name in one.names(NameType.ACTION)),
        }
        same = [step for step in self._proposed if step.run and step.run.action in meant]
        if len(same) != 1 or not amendments.alters_a_run(clause, is_same=same[0].run == run):
            return False
        [step] = same
        step.run, step.wait = run, clause.wait or ("" if clause.says(("now",)) else step.wait)
        self._steps[:], self._proposed = self._proposed, []
        for step in self._steps:
            step.clauses[0].guessed = True
        return True

    def add_what_comes_after(self) -> None:
        """For "run the tests, then do that"."""
        if self._steps and _THEN_THE_PROPOSAL.search(self._clauses[-1].said.spelling):
            for step in self._proposed:
                step.clauses[0].guessed = True
                self._steps += [] if step in self._steps else [step]
