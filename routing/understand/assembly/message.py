"""A whole message: its clauses become requests, and no part goes unsaid."""

from collections.abc import Sequence

from routing.router import Intent
from routing.understand.assembly import doubts, english, new_tickets, second_thoughts, sentences
from routing.understand.assembly.clauses import REQUESTS, ParsedClause, fields_named
from routing.understand.assembly.drafter import Drafter
from routing.understand.assembly.drafts import RequestDraft
from routing.understand.assembly.edits import operations_of
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.tagging.labels import INTENT_OF, Kind
from routing.understand.tagging.words import NameType
from routing.understand.types import ParsedRequest, QuestionKind

MAX_REQUESTS = 10
MAX_NAMED = 500  # Tickets, values and conditions in one message.
MAX_CONFIDENCE = 0.99  # Under 1, so that a threshold of 1 makes Relay ask about everything.


_FIELDS = english.words("priority description title estimate deadline")


def assemble(
    clauses: Sequence[ParsedClause], thread: ThreadMemory
) -> tuple[list[ParsedRequest], list[str]]:
    """The requests, and the author's words for whatever is asked for and is in none of them."""
    if sum(map(_size, clauses)) > MAX_NAMED:
        refusal = ParsedRequest(intent=Intent.PM_ACTION, confidence=1, cannot=sentences.TOO_MUCH)
        return [refusal], []
    kept = new_tickets.gathered(second_thoughts.across(clauses))
    steps = Drafter(kept, thread).steps()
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
            clause.unplaced.append(clause.own_words)
    # A part that is not understood may have been meant to qualify the others.
    in_doubt = any(step.question for step in steps) or any(one.unplaced for one in clauses)
    in_doubt |= doubts.in_message(thread.request.text, clauses)
    requests = [_request(step, kept, thread, in_doubt=in_doubt) for step in steps[:MAX_REQUESTS]]
    not_done = [words for clause in clauses for words in clause.unplaced]
    not_done += [step.clauses[0].said.text for step in steps[MAX_REQUESTS:]]
    if len(requests) == 1 and not not_done and not requests[0].cannot:
        requests = [requests[0].model_copy(update={"text": ""})]
    return requests, list(dict.fromkeys(not_done))


def _request(
    step: RequestDraft, clauses: Sequence[ParsedClause], thread: ThreadMemory, *, in_doubt: bool
) -> ParsedRequest:
    first = step.clauses[0]
    changes, clashed = operations_of(step.new, step.edits, shared=_names_a_pair(step))
    operations = (*step.operations, *changes)
    asked = first.asked and first.kind is Kind.READ
    kind = QuestionKind.TICKETS if asked else _question_kind(first, thread)
    repos = [name for clause in step.clauses for name in _repos_named(clause)]
    about_code = first.kind in (Kind.CODE_TASK, Kind.QUESTION) and len(set(repos)) == 1
    guessed = in_doubt or clashed or any(clause.guessed for clause in step.clauses)
    return ParsedRequest(
        intent=Intent.QUESTION if asked else INTENT_OF.get(first.kind, Intent.QUESTION),
        confidence=min(MAX_CONFIDENCE, max(clause.confidence for clause in step.clauses)),
        text=_text(step, clauses),
        question=first.question or step.question,
        about=tuple(one for one in step.about if not (one.is_empty or one.new)),
        cannot=_why_not(first, thread) if first.kind is Kind.CANNOT else "",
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


def _why_not(clause: ParsedClause, thread: ThreadMemory) -> str:
    moves = clause.says(("move", "push", "reschedule")) and clause.said.names(NameType.TIME)
    if moves and (clause.said.names(NameType.ACTION) or thread.is_about_a_run):
        return sentences.CANNOT_MOVE
    return sentences.cannot(clause.unsupported, thread.request.vocabulary)


def _text(step: RequestDraft, clauses: Sequence[ParsedClause]) -> str:
    if step.kind is Kind.CANNOT:
        return " ".join(clause.own_words for clause in step.clauses)
    own = set(map(id, step.clauses))
    said = (one for one in clauses if id(one) in own or one.kind is Kind.BACKGROUND)
    return " ".join(clause.said.text for clause in said)


def _names_a_pair(step: RequestDraft) -> bool:
    words = [word for clause in step.clauses for word in clause.said.words]
    return any(
        joint.spelling in ("and", "&", "+")
        and all(NameType.PERSON in word.names or word.spelling in english.ME for word in people)
        for joint, *people in zip(words[1:], words, words[2:], strict=False)
    )


def _size(clause: ParsedClause) -> int:
    if clause.kind not in REQUESTS:
        return 0
    others = [*clause.new_values, *clause.criteria, *clause.excepted, *clause.parameters]
    keys = (one.names(NameType.TICKET) + one.names(NameType.NUMBER) for one in clause.targets)
    return len(others) + len(clause.repos) + sum(len(each) or 1 for each in keys)


def _question_kind(clause: ParsedClause, thread: ThreadMemory) -> QuestionKind | None:
    if clause.question_kind in (QuestionKind.CODE, QuestionKind.HISTORY) and thread.request.thread:
        # "Why is it in review?", under a reply about a ticket.
        is_about_it = clause.says(english.IT) and clause.said.names(NameType.STATUS)
        if is_about_it and thread.relay_spoke_last and thread.last_selections:
            return QuestionKind.TICKETS
    if clause.kind is not Kind.ASKED_ABOUT:
        return clause.question_kind
    points = clause.says(english.IT) and not clause.said.names(NameType.ACTION) and thread.keys
    if points or clause.said.names(NameType.TICKET):
        return QuestionKind.TICKETS
    return QuestionKind.DEPLOYS if clause.said.names(NameType.CHOICE) else QuestionKind.ABILITIES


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
