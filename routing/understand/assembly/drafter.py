"""Goes through a message's clauses in the order written, and drafts its requests."""

from collections.abc import Iterator
from itertools import takewhile

from integrations.operations import Selection, UndoChanges
from routing.understand.assembly import (
    amendments,
    call_offs,
    doubts,
    english,
    kinds,
    pointers,
    reads,
    sentences,
    sparing,
)
from routing.understand.assembly.amender import Amender
from routing.understand.assembly.clauses import ACTING, REQUESTS, ParsedClause, spellings_of
from routing.understand.assembly.drafts import RequestDraft
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.assembly.runs import RunWork
from routing.understand.assembly.selections import ReferenceResolver
from routing.understand.assembly.targets import TargetReader
from routing.understand.assembly.tickets import TicketWork
from routing.understand.assembly.values import ValueReader
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.types import Phrase
from routing.understand.tagging.words import NameType

AFTER_THE_RUN = "once it has succeeded"


class Drafter:
    def __init__(self, clauses: list[ParsedClause], thread: ThreadMemory) -> None:
        self._clauses, self._thread = clauses, thread
        background = [one.said for one in clauses if one.kind is Kind.BACKGROUND]
        words = tuple(word for clause in clauses for word in clause.said.words)
        selector = ReferenceResolver(thread)
        if thread.relay_asked_author:
            selector.subject = [one for asked in thread.last_requests for one in asked.about]
        message = Phrase(words=words, text=thread.request.text)
        talk = " ".join(said.text for said in background)
        self._tickets = TicketWork(TargetReader(selector, ValueReader(selector, message, talk)))
        wanted = [said for said in background if not spellings_of(said) & english.KEEPING]
        self._runs = RunWork(thread, [word for said in wanted for word in said.words])
        self._steps: list[RequestDraft] = []
        self._amender = Amender(clauses, self._steps, self._tickets)

    def steps(self) -> list[RequestDraft]:
        wait, held = "", list[ParsedClause]()
        for clause in self._clauses:
            call_offs.forbid_if_called_off(clause, self._thread)
        if first := next((one for one in self._clauses if one.kind in REQUESTS), None):
            self._amender.cancel_last_request(first)
        for at, clause in enumerate(self._clauses):
            later = (one for one in self._after(clause) if one.kind in REQUESTS)
            if self._amender.amends(clause):
                continue
            if clause.kind not in REQUESTS:
                self._tickets.mention(clause)
                continue
            if at and (moment := pointers.time_meant(clause, self._clauses[at - 1])):
                clause.wait, clause.guessed = moment, True
            if clause.complete or clause.says(("now", "meanwhile", "meantime")):
                wait = ""
            clause.guessed |= bool(wait and not clause.wait)
            clause.guessed |= not clause.complete and doubts.in_clause(clause)
            wait = clause.wait or wait
            if clause.wait and _only_waits(clause):
                following = next(later, None)
                if following is None or following.kind not in (*ACTING, Kind.CANNOT):
                    self._delay(clause)
                continue
            made = list(self._of_clause(clause, next(later, None)))
            if not made:  # It only adds to the request beside it.
                (self._steps[-1].clauses if self._steps else held).append(clause)
                if self._steps and clause.wait:
                    self._delay(clause)
            for step in made:
                step.clauses += held
                step.wait = (
                    (clause.wait or self._inherited(wait, clause)) if step.kind in ACTING else ""
                )
                self._add(step)
            if _goes_first(clause) and self._steps[1:] and self._steps[-1:] == made:
                self._steps[-2:], clause.guessed = self._steps[:-3:-1], True
            if self._steps and (edits := amendments.swapped(self._steps[-1].edits, clause)):
                self._steps[-1].edits, clause.guessed = edits, True
        self._amender.add_what_comes_after()
        return self._steps

    def _of_clause(
        self, clause: ParsedClause, following: ParsedClause | None
    ) -> Iterator[RequestDraft]:
        changed = bool(self._tickets.last_changes)
        kinds.correct(
            clause, following, self._thread, is_first=not self._steps, after_a_change=changed
        )
        if _only_leads_up(clause, following):
            clause.guessed = True
        elif clause.kind is Kind.CHANGE:
            edits = self._amender.change(clause, following)
            if edits is None:
                about = self._tickets.selector.subject
                yield RequestDraft([clause], question=sentences.what_to_do(about), about=about)
            elif edits:
                yield RequestDraft([clause], edits=edits)
        elif clause.kind is Kind.CREATE:
            if not (self._steps and self._steps[-1].changes_tickets):
                self._tickets.selector.titles.clear()
            yield RequestDraft([clause], new=self._tickets.create(clause))
        elif clause.kind is Kind.READ:
            yield RequestDraft([clause], operations=reads.operations(clause, self._tickets.targets))
        elif clause.kind is Kind.UNDO:
            rest = takewhile(lambda one: one.kind not in REQUESTS, self._after(clause))
            undo = sparing.undo_in(
                [w for one in (clause, *rest) for w in one.said.words], self._thread.listed
            )
            clause.amends = bool(self._thread.proposal) and not undo.only
            clause.guessed |= undo != UndoChanges() or clause.amends
            yield RequestDraft([clause], operations=[undo])
        elif clause.kind is Kind.RUN:
            runs = self._runs.runs(clause, following)
            if len(runs) == 1 and not self._steps and self._amender.replaces_a_run(clause, runs[0]):
                return
            for run in runs:
                clause.unplaced += [] if run.known else [clause.own_words]
                yield RequestDraft([clause], run=run)
        else:
            self._tickets.mention(clause)
            yield RequestDraft([clause])

    def _inherited(self, wait: str, clause: ParsedClause) -> str:
        """What comes after a run that waits is to wait for that run, and not for the same event."""
        follows = (
            wait and self._steps and self._steps[-1].run and clause.says(("then", "afterwards"))
        )
        return AFTER_THE_RUN if follows else wait

    def _after(self, clause: ParsedClause) -> list[ParsedClause]:
        return self._clauses[self._clauses.index(clause) + 1 :]

    def _add(self, step: RequestDraft) -> None:
        """Ticket work that stands together is one request, and so is one subject's talk."""
        last = self._steps[-1] if self._steps else None
        owners = [one for one in self._steps if one.new]
        if owners and any(selection.new for selection, _ in step.edits) and not step.wait:
            last = owners[-1]
        if last and last.changes_tickets and step.changes_tickets and last.wait == step.wait:
            last.new += step.new
            last.edits += step.edits
        elif last and last.run and (last.run, last.wait) == (step.run, step.wait):
            pass
        elif not (last and _is_same_talk(last.clauses[-1], step.clauses[0])):
            # Only its own request can count a new ticket. For a later one it is the thread's.
            step.edits = [
                (Selection() if selection.new and not step.new else selection, change)
                for selection, change in step.edits
            ]
            self._steps.append(step)
            return
        last.clauses += step.clauses

    def _delay(self, clause: ParsedClause) -> None:
        if self._steps and self._steps[-1].kind in ACTING:
            self._steps[-1].wait = self._steps[-1].wait or clause.wait
        else:
            clause.unplaced.append(clause.wait)


def _only_waits(clause: ParsedClause) -> bool:
    given = clause.targets, clause.criteria, clause.new_values, clause.actions, clause.parameters
    wordy = len(english.content(clause.loose)) > 1
    return (
        clause.kind in (Kind.CHANGE, Kind.RUN)
        and not wordy
        and not (any(given) or clause.repos or clause.repeats)
    )


def _only_leads_up(clause: ParsedClause, following: ParsedClause | None) -> bool:
    """As "looking for easy stuff" does to a read, and "I'm out next week" to a change."""
    if not following or following.kind is not clause.kind or clause.targets or clause.criteria:
        return False
    if clause.kind is Kind.READ:
        sums = clause.summary != "list" or clause.group_by
        return not (sums or clause.complete or clause.said.names(NameType.TICKET))
    opening = [word.spelling for word in clause.said.words if not english.is_mark(word)][:1]
    placed = clause.new_values or clause.wait or clause.repeats
    return clause.kind is Kind.CHANGE and not placed and english.ME.issuperset(opening)


def _goes_first(clause: ParsedClause) -> bool:
    """As the end of "ship it, but run the tests first" does."""
    last = [word.spelling for word in english.content(clause.loose)[-1:]]
    return clause.kind in ACTING and last in (["first"], ["beforehand"]) and clause.says(("but",))


def _is_same_talk(one: ParsedClause, other: ParsedClause) -> bool:
    same = (one.kind, one.question_kind, one.unsupported) == (
        other.kind,
        other.question_kind,
        other.unsupported,
    )
    return same and one.kind in (Kind.CODE_TASK, Kind.QUESTION, Kind.ASKED_ABOUT, Kind.CANNOT)
