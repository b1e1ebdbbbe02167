"""The built-in reader: the tagger marks the words, and the assembly makes requests of them."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

from routing.router import Intent
from routing.understand import audience
from routing.understand.assembly import (
    answers,
    call_offs,
    english,
    follow_ups,
    free_text,
    pointers,
    second_thoughts,
    sentences,
    substitutions,
)
from routing.understand.assembly.clauses import ACTING, REQUESTS, ParsedClause, phrase_of
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.assembly.message import MAX_CONFIDENCE, MAX_REQUESTS, assemble
from routing.understand.assembly.roles import clause_of
from routing.understand.assembly.separating import separated
from routing.understand.assembly.values import NAME_TYPES
from routing.understand.learning.lessons import Lessons
from routing.understand.tagging import tagger
from routing.understand.tagging.labels import INTENT_OF, NOT_COMMANDS, Kind, Role
from routing.understand.tagging.types import Part, Phrase, Span, Tagging, text_of
from routing.understand.tagging.words import NameType
from routing.understand.types import (
    RELAY,
    SILENT,
    YES,
    ParsedRequest,
    QuestionKind,
    ReaderInput,
    Turn,
    Understanding,
)

BUILT_IN = "built-in"
# Under either of these, a request is a guess.
SURE_OF_A_COMMAND = 0.8
SURE_OF_A_READING = 0.6  # That every part has its kind, and every word its role.
STRAY = 0.6  # A part of a longer question or task that is less sure than this belongs to it.

_TALK = {Intent.QUESTION: Kind.QUESTION, Intent.CODE_TASK: Kind.CODE_TASK}
_KINDS = _TALK | {Intent.PM_ACTION: Kind.CHANGE, Intent.RUN_ACTION: Kind.RUN}

Chances = dict[Intent, float]


class BuiltInReader:
    def __init__(
        self, lessons: Lessons | None = None, tag: Callable[[ReaderInput], Tagging] = tagger.tag
    ) -> None:
        self._lessons, self.tag = lessons or Lessons(), tag

    def read(self, request: ReaderInput) -> Understanding:
        if request.clarifications:
            return self._answered(request)
        return audience.heard(request, self._read(self.memory(request)))

    def memory(self, request: ReaderInput) -> ThreadMemory:
        return ThreadMemory(request, self._read)

    def _read(self, thread: ThreadMemory) -> Understanding:
        request = thread.request
        tagging = self.tag(request)
        if audience.is_overheard(request) and follow_ups.is_noise(tagging.words):
            return Understanding(
                model=BUILT_IN,
                to_relay=tagging.to_relay,
                requests=audience.silence(Intent.CHIT_CHAT, MAX_CONFIDENCE),
            )
        chances = self._lessons.applied(request.text, tagging.intents)
        clauses = clauses_of(tagging, thread)
        clauses = _agreed(clauses, chances, request, taught=chances is not tagging.intents)
        answered = (
            substitutions.applied(tagging.words, thread)
            or follow_ups.undoing_less(tagging.words, thread)
            or answers.completed(clauses, thread)
        )
        requests, not_done = (answered, []) if answered else assemble(clauses, thread)
        if new := answers.titled(thread, requests):
            requests, not_done = [new], []
        if not requests and (earlier := follow_ups.taken_up(clauses, thread)):
            requests, not_done = earlier, [one for one in not_done if one != earlier[0].wait]
        called_off, amended = (
            call_offs.found_in(clauses, requests, thread),
            thread.amended_by(requests),
        )
        if not requests:
            requests = [_no_request(clauses, chances, request, asks=bool(not_done))]
        ranked = sorted(_KINDS, key=lambda intent: -chances[intent])
        return Understanding(
            model=BUILT_IN,
            to_relay=tagging.to_relay,
            requests=tuple(_ranked(each, ranked) for each in requests),
            not_done=tuple(not_done),
            call_offs=called_off,
            amended=amended,
        )

    def _answered(self, request: ReaderInput) -> Understanding:
        """An answer is a follow-up to its request, or else the rest of its words."""
        asked_at = [at for at, turn in enumerate(request.thread) if request.text in turn.text]
        thread = request.thread[: asked_at[-1]] if asked_at else request.thread
        first = replace(request, addressed=True, thread=thread, clarifications=())
        found = self.read(first)
        for question, answer in request.clarifications:
            turns = (*thread, Turn(request.author, first.text), Turn(RELAY, question))
            if answer == YES:
                continue
            joined = replace(first, text=f"{first.text.rstrip('?.! ')} {answer}")
            alone = self.read(replace(first, text=answer, thread=turns))
            if question == sentences.UNKNOWN_LANGUAGE or _is_whole(alone):
                first, found = joined, alone
            else:
                first, found = joined, self.read(joined)
        return found


def clauses_of(tagging: Tagging, thread: ThreadMemory) -> list[ParsedClause]:
    text = thread.request.text
    parts = [second_thoughts.within(part) for part in free_text.mended(tagging.parts, text)]
    parts = [each for part in parts for each in separated(part, text)]
    if len(parts) <= MAX_REQUESTS:
        parts = [
            pointers.resolved(part, thread, [word for one in parts[:at] for word in one.words])
            for at, part in enumerate(parts)
        ]
    clauses = [clause_of(part) for part in parts]
    unsure = not _is_sure(parts)
    for clause in clauses:
        clause.guessed |= unsure
        clause.asked = tagging.intents[Intent.QUESTION] > tagging.intents[Intent.PM_ACTION]
    return clauses


def _is_sure(parts: list[Part]) -> bool:
    """Of the whole reading, since a word that is in doubt in one part may belong to another."""
    parts = [part for part in parts if part.kind in ACTING or english.content(part.words)]
    spans = [
        span
        for part in parts
        for span in part.spans
        # "It" means the same with or without a role, and Relay asks about an unknown label anyway.
        if span.spelling not in english.IT
        and (span.role is not Role.LABEL or span.names(NameType.LABEL))
        and not (part.kind is Kind.CREATE and _is_borne_out(span))
    ]
    chance = prod(part.confidence for part in parts) * prod(span.confidence for span in spans)
    commands = all(part.confidence >= SURE_OF_A_COMMAND for part in parts if part.kind in ACTING)
    return commands and chance >= SURE_OF_A_READING


def _is_borne_out(span: Span) -> bool:
    """Whether the words are a name of the type that their role takes."""
    wanted = NAME_TYPES.get(span.role)
    return span.confidence > 0.5 and all(wanted in word.names for word in span.words)


def _agreed(
    clauses: list[ParsedClause], chances: Chances, request: ReaderInput, *, taught: bool
) -> list[ParsedClause]:
    """The model also judges the message as a whole. Where the two differ, the surer one holds."""
    asked = [clause for clause in clauses if clause.kind in REQUESTS]
    best = max(_KINDS, key=chances.__getitem__)
    quiet = _chance_of_silence(chances)
    if not asked:
        settled = {*NOT_COMMANDS, Kind.FOLLOW_UP, Kind.FOREIGN}
        overrules = taught and best in _TALK  # No lesson makes a command of "don't".
        speaks = quiet < 0.5 and (overrules or not any(one.kind in settled for one in clauses))
        return [_whole(clauses, best, chances, request)] if speaks and clauses else clauses
    surest = max(clause.confidence for clause in asked)
    if taught and not any(clause.new_values and clause.targets for clause in asked):
        surest = 0.5
    if quiet > max(surest, 0.5) and not any(map(_names_its_work, asked)):
        return [replace(one, kind=Kind.BACKGROUND) if one in asked else one for one in clauses]
    fitting = [clause for clause in asked if best in _intents_of(clause)]
    if not fitting and chances[best] > surest and not any(map(_changes_a_named_ticket, asked)):
        return [_whole(clauses, best, chances, request)]
    for clause in asked:
        stray = clause not in fitting and clause.confidence < max(chances[best], STRAY)
        talk = clause.kind in (*_TALK.values(), Kind.ASKED_ABOUT)
        weak = clause.confidence < STRAY and not _changes_a_named_ticket(clause)
        if best in _TALK and stray and (talk or weak):
            clause.kind = Kind.BACKGROUND if fitting else _TALK[best]
        elif clause in fitting[:1]:
            both = (clause.confidence, chances[best])
            clause.confidence = sum(both) / 2 if talk else max(both)
    return clauses


def _chance_of_silence(chances: Chances) -> float:
    """At least a half, if no one kind of request is likelier."""
    quiet = sum(chances[intent] for intent in SILENT)
    return max(quiet, 0.5) if max(chances, key=chances.__getitem__) in SILENT else quiet


def _intents_of(clause: ParsedClause) -> tuple[Intent, ...]:
    if clause.kind is Kind.CANNOT:
        return tuple(_KINDS)
    both = (Intent.QUESTION, Intent.PM_ACTION)
    return both if clause.kind is Kind.READ else (INTENT_OF[clause.kind],)


def _names_its_work(clause: ParsedClause) -> bool:
    return clause.kind is Kind.CANNOT or _changes_a_named_ticket(clause)


def _changes_a_named_ticket(clause: ParsedClause) -> bool:
    named = any(one.names(NameType.TICKET) for one in clause.targets)
    return bool(clause.new_values) and (named or bool(clause.criteria))


def _whole(
    clauses: list[ParsedClause], intent: Intent, chances: Chances, request: ReaderInput
) -> ParsedClause:
    """The whole message as one request, in which only its names have a role."""
    words = [word for clause in clauses for word in clause.said.words]
    tickets = [phrase_of(word) for word in words if NameType.TICKET in word.names]
    about = QuestionKind.TICKETS if tickets else QuestionKind.CODE
    return ParsedClause(
        kind=_KINDS[intent],
        said=Phrase(words=tuple(words), text=text_of(request.text, words)),
        confidence=chances[intent],
        guessed=True,
        loose=words,
        targets=tickets,
        question_kind=about if intent is Intent.QUESTION else None,
    )


def _no_request(
    clauses: list[ParsedClause], chances: Chances, request: ReaderInput, *, asks: bool
) -> ParsedRequest:
    best = max(_KINDS, key=chances.__getitem__)
    words = [word for clause in clauses for word in clause.said.words]
    foreign = sum(len(clause.said.words) for clause in clauses if clause.kind is Kind.FOREIGN)
    if foreign > len(words) / 2 and not audience.is_overheard(request):
        question = sentences.UNKNOWN_LANGUAGE
        return ParsedRequest(intent=Intent.QUESTION, confidence=1 / len(Intent), question=question)
    called = any(NameType.RELAY in word.names for word in words)
    for clause in clauses:
        ticket, action = (clause.said.names(one) for one in (NameType.TICKET, NameType.ACTION))
        if clause.kind in sentences.NOT_A_COMMAND and (called or ticket) and request.addressed:
            return ParsedRequest(
                intent=Intent.PM_ACTION if ticket else Intent.RUN_ACTION if action else best,
                confidence=min(MAX_CONFIDENCE, clause.confidence),
                question=sentences.NOT_A_COMMAND[clause.kind],
            )
    quiet = _chance_of_silence(chances)
    if asks or (quiet < 0.5 and not any(clause.kind in NOT_COMMANDS for clause in clauses)):
        return ParsedRequest(intent=best, confidence=chances[best], question=sentences.UNCLEAR)
    intent = max(SILENT, key=chances.__getitem__)
    # Whoever opens with Relay's name and names a ticket is not talking to someone else.
    opens_with_call = called and request.addressed and NameType.RELAY in words[0].names
    if (
        intent is Intent.IGNORE
        and opens_with_call
        and any(NameType.TICKET in w.names for w in words)
    ):
        return ParsedRequest(
            intent=Intent.PM_ACTION, confidence=1 - quiet, question=sentences.UNCLEAR
        )
    return audience.silence(intent, chances[intent])[0]


def _ranked(request: ParsedRequest, ranked: list[Intent]) -> ParsedRequest:
    if request.intent in SILENT:
        return request
    intent = ranked[0] if request.cannot else request.intent
    likeliest = tuple(dict.fromkeys([intent, *ranked]))[:3]
    return request.model_copy(update={"intent": intent, "likeliest": likeliest})


def _is_whole(found: Understanding) -> bool:
    return all((one.operations or one.action) and not one.question for one in found.requests)
