"""The built-in reader: the grammar where it is sure, and the classifier for the rest."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from routing.router import Intent
from routing.understand import answers, questions, threads
from routing.understand.flat import FlatReading
from routing.understand.grammar import Command, Hedge, read_command
from routing.understand.grammar.actions import find_name, mentions
from routing.understand.grammar.commands import opens_with_a_command
from routing.understand.grammar.guesses import (
    asks_for_list,
    guess_action,
    guess_operations,
    titled_from_context,
)
from routing.understand.grammar.people import asks_a_favour, people_to_tell
from routing.understand.types import ReaderInput

if TYPE_CHECKING:
    from routing.understand.builtin import Scores

BUILT_IN = "built-in"
EXACT = 0.99  # Under 1, so that a threshold of 1 makes Relay ask about everything.
LOOSE_ODDS = 8  # How much likelier an intent becomes when a command for it stands in the text.
SILENT = (Intent.IGNORE, Intent.CHIT_CHAT)


class Classifies(Protocol):
    def classify(self, request: ReaderInput) -> "Scores": ...


class BuiltInReader:
    def __init__(self, classifier: Classifies) -> None:
        self._classifier = classifier

    def read(self, request: ReaderInput) -> FlatReading:
        return self._read_answered(request) if request.clarifications else self._read(request)

    def _read(self, request: ReaderInput) -> FlatReading:
        command = threads.command_in(request)
        if command and threads.is_plainly_for_relay(request, command):
            return _describe(request, _intent_of(command), command, confidence=EXACT)

        scores = self._classifier.classify(request)
        if not scores.known_language:
            return _in_an_unknown_language(request, scores)
        chances = _with_evidence(scores.intents, command)
        intent = _best(chances, request)
        if intent in SILENT and command and _is_an_order_for_later(request, command):
            # Silence would let the author believe that it will happen when the time comes.
            return _describe(request, _intent_of(command), command, confidence=1 - chances[intent])
        reading = _describe(
            request,
            intent,
            command,
            confidence=min(chances[intent], EXACT),
            to_relay=scores.to_relay,
            likeliest=tuple(each for each in chances if each not in SILENT)[:3],
            needs_repo=scores.needs_repo and not threads.is_about_a_ticket(request),
        )
        return threads.keep_out_of_others_talk(request, reading)

    def _read_answered(self, request: ReaderInput) -> FlatReading:
        """Read the request together with the answers to Relay's questions about it."""
        current = replace(request, addressed=True, clarifications=())
        reading = self._read(current)
        for _, answer in request.clarifications:
            if answers.calls_it_off(answer):
                reading = FlatReading(model=BUILT_IN, intent=Intent.CHIT_CHAT, confidence=1)
            elif answers.is_yes(answer):
                reading = _agreed(current, reading)
            elif completed := answers.completed(current, answer):
                current, reading = completed, self._read(completed)
            elif reading.question == questions.UNKNOWN_LANGUAGE:
                current = replace(current, text=answer)
                reading = self._read(current)
            else:
                current = replace(current, text=f"{current.text}\n{answer}")
                reading = self._read(current)
        return reading


def _agreed(request: ReaderInput, reading: FlatReading) -> FlatReading:
    """After a yes to "Should I do it now?". The author is still shown what that is."""
    command = read_command(request.text, request.vocabulary) or _guess(request, reading.intent)
    if command.hedge in (None, Hedge.NEGATION):
        return reading
    return _describe(request, _intent_of(command), replace(command, hedge=None), confidence=1)


def _is_an_order_for_later(request: ReaderInput, command: Command) -> bool:
    waits = request.addressed and command.hedge is Hedge.CONDITION
    return waits and opens_with_a_command(request.text, request.vocabulary)


def _intent_of(command: Command) -> Intent:
    return Intent.RUN_ACTION if command.action else Intent.PM_ACTION


def _with_evidence(chances: dict[Intent, float], command: Command | None) -> dict[Intent, float]:
    if command is None or command.ambiguous or command.hedge not in (None, Hedge.CONDITION):
        return chances
    odds = chances | {_intent_of(command): chances[_intent_of(command)] * LOOSE_ODDS}
    total = sum(odds.values())
    return {intent: odds[intent] / total for intent in sorted(odds, key=lambda each: -odds[each])}


def _best(chances: dict[Intent, float], request: ReaderInput) -> Intent:
    """Rule 1 is silent however unsure, so silence must be likelier than all else together."""
    likeliest = next(iter(chances))
    asks = likeliest is Intent.IGNORE and asks_a_favour(request.text)
    if request.addressed and (asks or sum(chances[intent] for intent in SILENT) < 0.5):
        return next(intent for intent in chances if intent not in SILENT)
    return likeliest


def _in_an_unknown_language(request: ReaderInput, scores: "Scores") -> FlatReading:
    overheard = bool(request.thread) and not request.addressed
    return FlatReading(
        model=BUILT_IN,
        intent=Intent.IGNORE if overheard else Intent.QUESTION,
        confidence=1 / len(Intent),
        to_relay=scores.to_relay,
        question="" if overheard else questions.UNKNOWN_LANGUAGE,
        note="The message does not seem to be in English.",
    )


def _describe(
    request: ReaderInput, intent: Intent, command: Command | None, **fields: Any
) -> FlatReading:
    if intent in SILENT:
        return FlatReading(model=BUILT_IN, intent=intent, **fields)
    acts = intent in (Intent.PM_ACTION, Intent.RUN_ACTION)
    if command is None or (acts and not command.hedge and _intent_of(command) is not intent):
        command = _guess(request, intent)
    if not request.thread:
        command = titled_from_context(command, request.text)
    fields |= {"repo": _repo(request, intent, command), "tell": people_to_tell(request)}
    if not (command.hedge or command.problem):
        # Given whatever the intent, since the author may pick another when Relay is unsure.
        fields |= {
            "operations": command.operations,
            "action": command.action,
            "parameters": command.parameters,
            "stated": command.stated and acts,
        }
    if acts and command.hedge is Hedge.QUESTION:
        intent = Intent.QUESTION
    elif acts:
        fields["question"] = questions.about(command, intent, request)
    if intent is Intent.QUESTION and (listing := asks_for_list(request.text)):
        fields |= {"operations": (listing,), "needs_repo": False}
    return FlatReading(model=BUILT_IN, intent=intent, **fields)


def _repo(request: ReaderInput, intent: Intent, command: Command) -> str:
    repos = request.vocabulary.repos
    said = dict.fromkeys(found[1].lower() for found in mentions(repos, request.text))
    named = list({find_name(repos, words): words for words in said}.values())
    if intent is Intent.RUN_ACTION and len(named) > 1 and not command.exact:
        return " and ".join(named)  # It fits no repo, so Relay asks and drops neither.
    return command.repo or (named[0] if len(named) == 1 else "")


def _guess(request: ReaderInput, intent: Intent) -> Command:
    if intent is Intent.PM_ACTION:
        return guess_operations(request.text)
    action = guess_action(request.text, request.vocabulary)
    if intent is Intent.RUN_ACTION or action.action:
        return action
    return guess_operations(request.text)
