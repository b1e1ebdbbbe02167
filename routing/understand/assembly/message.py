"""A whole message: its clauses become requests, in the order written."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from integrations.operations import Selection, UndoChanges
from routing.router import Intent
from routing.understand.assembly import (
    amendments,
    doubts,
    english,
    new_tickets,
    pointers,
    second_thoughts,
    sentences,
    sparing,
)
from routing.understand.assembly.clauses import (
    ACTING,
    ParsedClause,
    fields_named,
    spellings_of,
)
from routing.understand.assembly.drafts import RequestDraft
from routing.understand.assembly.edits import Edit, has_value, operations_of
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.assembly.runs import RunWork, WantedRun
from routing.understand.assembly.selections import ReferenceResolver
from routing.understand.assembly.tickets import TicketWork
from routing.understand.assembly.values import ValueReader
from routing.understand.tagging.labels import INTENT_OF, Kind
from routing.understand.tagging.types import Phrase
from routing.understand.tagging.words import Form, NameType
from routing.understand.types import ParsedRequest, QuestionKind

MAX_REQUESTS = 10
MAX_NAMED = 500  # Tickets, values and conditions in one message.
MAX_CONFIDENCE = 0.99  # Under 1, so that a threshold of 1 makes Relay ask about everything.
REQUESTS = (*ACTING, Kind.READ, Kind.CODE_TASK, Kind.QUESTION, Kind.ASKED_ABOUT, Kind.CANNOT)

_MAY_AMEND = frozenset(Kind) - {Kind.QUESTION, Kind.CODE_TASK, Kind.CANNOT, Kind.CREATE}
_THEN_THE_PROPOSAL = re.compile(r"\b(?:then|before) (?:do(?:ing)? )?(?:that|this|it)\W*$")
_FIELDS = english.words("priority description title estimate deadline")
_OF_CHANGES = (QuestionKind.HISTORY, QuestionKind.PULLS, QuestionKind.DEPLOYS)


def assemble(
    clauses: Sequence[ParsedClause], thread: ThreadMemory
) -> tuple[list[ParsedRequest], list[str]]:
    """The requests, and the author's words for whatever is asked for and is in none of them."""
    if sum(map(_size, clauses)) > MAX_NAMED:
        refusal = ParsedRequest(intent=Intent.PM_ACTION, confidence=1, cannot=sentences.TOO_MUCH)
        return [refusal], []
    assembly = Assembly(new_tickets.gathered(second_thoughts.across(clauses)), thread)
    steps = assembly.steps()
    for clause in clauses:
        if not clause.complete and (errand := doubts.errand(clause)):
            clause.unplaced.append(errand)
    changed = {change.field for step in steps for _, change in step.edits}
    changed |= {field for clause in clauses for field in clause.spared}
    for clause in clauses:
        # "Double its estimate" has no value that Relay could place.
        idle = clause.kind is Kind.CHANGE and not clause.says(english.KEEPING | {"same"})
        used = changed | {one.field for one in clause.criteria} | {"status"}
        lacking = fields_named(clause.loose) - used
        if clause.new_values:  # Beside a value, most such words mean something else.
            lacking &= fields_named(word for word in clause.loose if word.spelling in _FIELDS)
        if idle and lacking and not any(step.question for step in steps):
            clause.unplaced.append(_own_words(clause))
    # A part that is not understood may have been meant to qualify the others.
    in_doubt = any(step.question for step in steps) or any(one.unplaced for one in clauses)
    in_doubt |= doubts.in_message(thread.request.text, clauses)
    requests = [assembly.request(step, in_doubt=in_doubt) for step in steps[:MAX_REQUESTS]]
    not_done = [words for clause in clauses for words in clause.unplaced]
    not_done += [step.clauses[0].said.text for step in steps[MAX_REQUESTS:]]
    if len(requests) == 1 and not not_done and not requests[0].cannot:
        requests = [requests[0].model_copy(update={"text": ""})]
    return requests, list(dict.fromkeys(not_done))


class Assembly:
    def __init__(self, clauses: list[ParsedClause], thread: ThreadMemory) -> None:
        self._clauses, self._thread = clauses, thread
        self._background = [one.said for one in clauses if one.kind is Kind.BACKGROUND]
        words = tuple(word for clause in clauses for word in clause.said.words)
        selector = ReferenceResolver(thread)
        message = Phrase(words=words, text=thread.request.text)
        talk = " ".join(said.text for said in self._background)
        self._tickets = TicketWork(selector, ValueReader(selector, message, talk))
        wanted = [said for said in self._background if not spellings_of(said) & english.KEEPING]
        self._runs = RunWork(thread, [word for said in wanted for word in said.words])
        self._steps: list[RequestDraft] = []

    @cached_property
    def _proposed(self) -> list[RequestDraft]:
        """What the author has yet to confirm, ready to be asked for anew."""
        thread = self._thread
        return [RequestDraft.of(request, thread.proposed_keys) for request in thread.proposal]

    def steps(self) -> list[RequestDraft]:
        wait, held = "", list[ParsedClause]()
        for at, clause in enumerate(self._clauses):
            later = (one for one in self._after(clause) if one.kind in REQUESTS)
            if self._amends(clause):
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
                step.wait = (clause.wait or wait) if step.kind in ACTING else ""
                self._add(step)
            if (
                len(made) == 1
                and self._steps[1:]
                and self._steps[-1] is made[0]
                and _goes_first(clause)
            ):
                self._steps[-2:], clause.guessed = self._steps[:-3:-1], True
            if self._steps and (edits := amendments.swapped(self._steps[-1].edits, clause)):
                self._steps[-1].edits, clause.guessed = edits, True
        if self._steps and _THEN_THE_PROPOSAL.search(self._clauses[-1].said.spelling):
            for step in self._proposed:
                step.clauses[0].guessed = True
                self._steps += [] if step in self._steps else [step]
        return self._steps

    def request(self, step: RequestDraft, *, in_doubt: bool) -> ParsedRequest:
        first = step.clauses[0]
        changes, clashed = operations_of(step.new, step.edits)
        operations = (*step.operations, *changes)
        asked = first.asked and first.kind is Kind.READ
        kind = QuestionKind.TICKETS if asked else _question_kind(first, self._thread)
        repos = [name for clause in step.clauses for name in _repos_named(clause)]
        about_code = first.kind in (Kind.CODE_TASK, Kind.QUESTION) and len(set(repos)) == 1
        guessed = in_doubt or clashed or any(clause.guessed for clause in step.clauses)
        vocabulary = self._thread.request.vocabulary
        cannot = first.kind is Kind.CANNOT
        return ParsedRequest(
            intent=Intent.QUESTION if asked else INTENT_OF.get(first.kind, Intent.QUESTION),
            confidence=min(MAX_CONFIDENCE, max(clause.confidence for clause in step.clauses)),
            text=self._text(step),
            question=first.question or step.question,
            cannot=sentences.cannot(first.unsupported, vocabulary) if cannot else "",
            question_kind=kind,
            needs_repo=kind is QuestionKind.CODE,
            repo=step.run.repo if step.run else repos[0] if about_code else "",
            action=step.run.action if step.run else "",
            parameters=step.run.parameters if step.run else {},
            operations=operations,
            stated=bool(operations or step.run) and not (guessed or step.question),
            amends=any(clause.amends for clause in step.clauses),
            mistaken=tuple(key for clause in step.clauses for key in clause.mistaken),
            answers=step.answers,
            wait=step.wait,
            tell=tuple(dict.fromkeys(name for clause in step.clauses for name in clause.tell)),
        )

    def _of_clause(
        self, clause: ParsedClause, following: ParsedClause | None
    ) -> Iterator[RequestDraft]:
        if clause.kind in (Kind.CHANGE, Kind.READ) and not (following and following.new_values):
            clause.kind = Kind.CHANGE if self._tickets.repeats_a_change(clause) else Kind.READ
        if clause.kind is Kind.CHANGE and _only_selects(clause) and not (following or self._steps):
            clause.kind = Kind.READ
        if clause.kind is Kind.CHANGE and _only_undoes(clause):
            clause.kind = Kind.UNDO
        if clause.kind is Kind.CREATE and self._tickets.is_there_already(clause):
            clause.kind, clause.guessed = Kind.CHANGE, True
        if clause.kind is Kind.CHANGE and not self._steps:
            self._tickets.turn_to_read_if_correcting(clause)
        if clause.kind is Kind.READ and (about := self._other_subject(clause)):
            clause.kind, clause.question_kind, clause.asked = Kind.QUESTION, about, False
        if _only_leads_up(clause, following):
            clause.guessed = True
        elif clause.kind is Kind.CHANGE:
            edits = self._change(clause, following)
            if edits is None:
                yield RequestDraft(
                    [clause], question=sentences.what_to_do(self._tickets.selector.subject)
                )
            elif edits:
                yield RequestDraft([clause], edits=edits)
        elif clause.kind is Kind.CREATE:
            if not (self._steps and self._steps[-1].changes_tickets):
                self._tickets.selector.titles.clear()
            yield RequestDraft([clause], new=self._tickets.create(clause))
        elif clause.kind is Kind.READ:
            yield RequestDraft([clause], operations=self._tickets.read(clause))
        elif clause.kind is Kind.UNDO:
            rest = takewhile(lambda one: one.kind not in REQUESTS, self._after(clause))
            undo = sparing.undo_in([w for one in (clause, *rest) for w in one.said.words])
            clause.amends = bool(self._proposed)
            clause.guessed |= undo != UndoChanges() or clause.amends
            yield RequestDraft([clause], operations=[undo])
        elif clause.kind is Kind.RUN:
            runs = self._runs.runs(clause, following)
            if len(runs) == 1 and not self._steps and self._replaces_a_run(clause, runs[0]):
                return
            for run in runs:
                clause.unplaced += [] if run.known else [_own_words(clause)]
                yield RequestDraft([clause], run=run)
        else:
            self._tickets.mention(clause)
            yield RequestDraft([clause])

    def _after(self, clause: ParsedClause) -> list[ParsedClause]:
        return self._clauses[self._clauses.index(clause) + 1 :]

    def _replaces_a_run(self, clause: ParsedClause, run: WantedRun) -> bool:
        """Under a run's card, "on main" alters that run, and "now prod" asks for another."""
        same = [step for step in self._proposed if step.run and step.run.action == run.action]
        if len(same) != 1 or not amendments.alters_a_run(clause):
            return False
        same[0].run, same[0].wait = run, clause.wait or same[0].wait
        self._steps, self._proposed = self._proposed, []
        for step in self._steps:
            step.clauses[0].guessed = True
        return True

    def _other_subject(self, clause: ParsedClause) -> QuestionKind | None:
        """After a list of commits, "did any of them touch checkout?" is not about tickets."""
        thread = self._thread
        if clause.complete or self._steps or not clause.says(("them", "those", "these")):
            return None
        asked = [request.question_kind for request in thread.last_requests]
        about = asked[-1] if asked and not clause.says(english.TICKETS) else None
        return about if about in _OF_CHANGES else None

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

    def _amends(self, clause: ParsedClause) -> bool:
        """Lets the clause alter what was asked before it. True if that is all it does."""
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
        if narrows and (some := self._tickets.part_of(last.edits, clause)):
            named = [one for one in last.edits if one[1].field in clause.spared] or last.edits
            others = [one for one in last.edits if one not in named]
            edits = others + amendments.narrowed(named, clause, some)
        edits = edits or amendments.spared(last.edits, clause, subject) or last.edits
        kept = [one for one in steps if not (one.run and one.run.action in clause.spared)]
        if edits == last.edits and len(kept) == len(steps):
            return False
        last.edits, self._steps, self._proposed = edits, kept, []
        for step in kept:
            step.clauses[0].guessed = True
        return not (clause.actions or (clause.new_values and not narrows))

    def _change(self, clause: ParsedClause, following: ParsedClause | None) -> list[Edit] | None:
        """Under a proposal, changes to its tickets join it."""
        selector, [*proposed] = self._tickets.selector, self._proposed
        if self._steps or clause.complete or len(proposed) != 1 or proposed[0].run:
            return self._tickets.change(clause, following)
        [step] = proposed
        own = list(dict.fromkeys(tickets for tickets, _ in step.edits))
        if step.new:
            own = [self._tickets.add_new(step.new)]
        if not (
            selector.subject or english.content(w for one in clause.targets for w in one.words)
        ):
            selector.subject = [] if clause.criteria else own
        edits = self._tickets.change(clause, following)
        kept = amendments.merged(step.edits, edits or [], clause, self._thread.listed)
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

    def _text(self, step: RequestDraft) -> str:
        if step.kind is Kind.CANNOT:
            return " ".join(map(_own_words, step.clauses))
        own = set(map(id, step.clauses))
        said = (one for one in self._clauses if id(one) in own or one.kind is Kind.BACKGROUND)
        return " ".join(clause.said.text for clause in said)


def _size(clause: ParsedClause) -> int:
    if clause.kind not in REQUESTS:
        return 0
    others = [*clause.new_values, *clause.criteria, *clause.excepted, *clause.parameters]
    keys = (one.names(NameType.TICKET) + one.names(NameType.NUMBER) for one in clause.targets)
    return len(others) + len(clause.repos) + sum(len(each) or 1 for each in keys)


def _only_waits(clause: ParsedClause) -> bool:
    given = clause.targets, clause.criteria, clause.new_values, clause.actions, clause.parameters
    wordy = len(english.content(clause.loose)) > 1
    return (
        clause.kind in (Kind.CHANGE, Kind.RUN)
        and not wordy
        and not (any(given) or clause.repos or clause.repeats)
    )


def _only_undoes(clause: ParsedClause) -> bool:
    """To undo the priority is not to clear it."""
    verb = [word.spelling for word in english.content(clause.said.words)[:1]]
    return verb == ["undo"] and all(one.mode in ("clear", "remove") for one in clause.new_values)


def _only_selects(clause: ParsedClause) -> bool:
    """Conditions with no verb and no value ask for a list."""
    asks = clause.new_values or clause.repeats or clause.corrects or clause.complete
    return bool(clause.criteria) and not (asks or clause.targets or english.content(clause.loose))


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


def _question_kind(clause: ParsedClause, thread: ThreadMemory) -> QuestionKind | None:
    if clause.kind is not Kind.ASKED_ABOUT:
        return clause.question_kind
    points = clause.says(english.IT) and not clause.said.names(NameType.ACTION) and thread.keys
    if points or clause.said.names(NameType.TICKET):
        return QuestionKind.TICKETS
    return QuestionKind.DEPLOYS if clause.said.names(NameType.CHOICE) else QuestionKind.ABILITIES


def _own_words(clause: ParsedClause) -> str:
    """Without the mention of Relay and the "and" that it opens with."""
    words = clause.said.words
    skipped = english.AND | english.COURTESY | {"then"}
    own = (w for w in words if Form.BLOCK in w.forms or not english.is_mark(w))
    first = next((word for word in own if word.spelling not in skipped), None)
    return (
        clause.said.text[first.start - words[0].start :].rstrip(" ,.;")
        if first
        else clause.said.text
    )


def _repos_named(clause: ParsedClause) -> list[str]:
    """As a repo: "in api" and "the web repo" name one, and "the payments API" does not."""
    if clause.complete:
        return [words.text for words in clause.repos]
    words = clause.said.words
    around = ["", *(word.spelling for word in words), ""]
    return [
        word.names[NameType.REPO]
        for before, word, after in zip(around, words, around[2:], strict=False)
        if NameType.REPO in word.names and (before in ("in", "on", "repo") or after == "repo")
    ]
