"""The built-in reader: the grammar where it is sure, and the classifier for the rest."""

from dataclasses import replace
from typing import Any

from integrations.operations import CreateTicket, Operation, TicketOperation
from routing.router import Intent
from routing.understand import answers, questions, threads
from routing.understand.builtin import Classifier, Scores
from routing.understand.grammar import Command, Hedge, read_command
from routing.understand.grammar.actions import find_name, mentions, parameters_in
from routing.understand.grammar.hedges import Hedges, has
from routing.understand.grammar.people import people_to_tell
from routing.understand.grammar.questions import asks_for_list, likely_reads
from routing.understand.grammar.slots import references
from routing.understand.grammar.words import pattern, plain
from routing.understand.types import Request, Understanding

BUILT_IN = "built-in"
EXACT = 0.99  # Under 1, so that a threshold of 1 makes Relay ask about everything.
LOOSE_ODDS = 8  # How much likelier an intent becomes when a command for it stands in the text.
SILENT = (Intent.IGNORE, Intent.CHIT_CHAT)
ACTING = (Intent.PM_ACTION, Intent.RUN_ACTION)

_WANTS_A_TICKET = (
    r"\b(?:creat\w+|fil(?:e|ing)|open(?:ing)?|mak(?:e|ing)|log(?:ging)?|rais\w+|add|needs?|get"
    r"|deserves|worth) (?:an?|another)(?: [\w-]+){0,2} (?:ticket|issue|bug|task)\b"
)
_CHANGES = (
    r"clos\w+|\w*assign\w*|mov\w+|set|mark\w*|chang\w+|updat\w+|delet\w+|remov\w+|\w*archiv\w+|add"
    r"|renam\w+|\w*label\w*|tag|comment|bump|put|make|give|take|reopen|link|merge|split"
    r"|\w*priorit\w+"
)


class BuiltInReader:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier

    def read(self, request: Request) -> Understanding:
        if request.clarifications:
            return self._read_answered(request)
        return self._read(request)

    def _read(self, request: Request, chosen: Intent | None = None) -> Understanding:
        """`chosen` is the intent that the author has picked, when Relay asked."""
        command = read_command(request.text, request.vocabulary) or threads.correction(request)
        if command and threads.is_plainly_for_relay(request, command) and not chosen:
            return _describe(request, _intent_of(command), command, confidence=EXACT)

        scores = self._classifier.classify(request)
        if not scores.known_language and not chosen:
            return _in_an_unknown_language(request, scores)
        chances = _with_evidence(scores.intents, command)
        intent = chosen or _best(chances, addressed=request.addressed)
        reading = _describe(
            request,
            intent,
            command,
            confidence=1 if chosen else min(chances[intent], EXACT),
            to_relay=scores.to_relay,
            likeliest=tuple(each for each in chances if each not in SILENT)[:3],
            needs_repo=scores.needs_repo and not references(request.text),
        )
        return threads.keep_out_of_others_talk(request, reading)

    def _read_answered(self, request: Request) -> Understanding:
        """Read the request together with the answers to Relay's questions about it."""
        current = replace(request, addressed=True, clarifications=())
        reading = self._read(current)
        for question, typed in request.clarifications:
            answer = answers.spelt_out(question, typed)
            if answers.calls_it_off(answer):
                return Understanding(model=BUILT_IN, intent=Intent.CHIT_CHAT, confidence=1)
            if completed := _completed(current, reading, answer):
                current = completed
                reading = self._read(current)
            elif answers.is_yes(answer):
                reading = self._agreed(current, reading)
            elif not reading.operations and (intent := answers.chosen_intent(answer)):
                reading = self._read(current, intent)
            elif filled := _with_names_from(answer, reading, current):
                reading = filled
            elif reading.question or not (reading.operations or reading.action):
                current = replace(current, text=f"{current.text}\n{answer}")
                reading = self._read(current)
        if reading.intent in SILENT:
            return self._read(current, (reading.likeliest or (Intent.QUESTION,))[0]).model_copy(
                update={"confidence": 1 - reading.confidence}
            )
        return reading

    def _agreed(self, request: Request, reading: Understanding) -> Understanding:
        command = _command_for(
            request, reading.intent, read_command(request.text, request.vocabulary)
        )
        if command.hedge in questions.ANSWERED_BY_YES:
            return _describe(request, reading.intent, replace(command, hedge=None), confidence=1)
        return reading.model_copy(update={"confidence": 1})


def _intent_of(command: Command) -> Intent:
    return Intent.RUN_ACTION if command.action else Intent.PM_ACTION


def _with_evidence(chances: dict[Intent, float], command: Command | None) -> dict[Intent, float]:
    if command is None or command.hedge or command.ambiguous:
        return chances
    odds = chances | {_intent_of(command): chances[_intent_of(command)] * LOOSE_ODDS}
    total = sum(odds.values())
    return {intent: odds[intent] / total for intent in sorted(odds, key=lambda each: -odds[each])}


def _best(chances: dict[Intent, float], *, addressed: bool) -> Intent:
    """Rule 1 is silent however unsure, so silence must be likelier than all else together."""
    if addressed and sum(chances[intent] for intent in SILENT) < 0.5:
        return next(intent for intent in chances if intent not in SILENT)
    return next(iter(chances))


def _in_an_unknown_language(request: Request, scores: Scores) -> Understanding:
    overheard = bool(request.thread) and not request.addressed
    return Understanding(
        model=BUILT_IN,
        intent=Intent.IGNORE if overheard else Intent.QUESTION,
        confidence=1 / len(Intent),
        to_relay=scores.to_relay,
        question="" if overheard else questions.UNKNOWN_LANGUAGE,
        note="The message does not seem to be in English.",
    )


def _describe(
    request: Request, intent: Intent, command: Command | None, **fields: Any
) -> Understanding:
    if intent in SILENT:
        return Understanding(model=BUILT_IN, intent=intent, **fields)
    named_repos = {found[1].lower() for found in mentions(request.vocabulary.repos, request.text)}
    fields |= {
        "repo": named_repos.pop() if len(named_repos) == 1 else "",
        "tell": people_to_tell(request),
    }
    if intent in ACTING:
        command = _command_for(request, intent, command)
        if command.hedge is Hedge.QUESTION:
            intent = Intent.QUESTION
        elif command.hedge or command.problem:
            fields["question"] = (
                questions.HEDGED[command.hedge] if command.hedge else command.problem
            )
        elif intent is Intent.RUN_ACTION:
            fields |= {"action": command.action, "parameters": command.parameters}
            fields |= {"repo": command.repo or fields["repo"], "stated": command.stated}
        elif command.operations:
            fields |= {"operations": command.operations, "stated": command.stated}
        else:
            fields["question"] = questions.what_to_do(request.text)
    if intent is Intent.QUESTION and (listing := asks_for_list(request.text)):
        fields |= {"operations": (listing,), "needs_repo": False}
    return Understanding(model=BUILT_IN, intent=intent, **fields)


def _command_for(request: Request, intent: Intent, command: Command | None) -> Command:
    """The grammar's command if it has this intent, else what the intent itself suggests."""
    if command and (_intent_of(command) is intent or command.hedge):
        return command
    text = plain(request.text)
    if intent is Intent.RUN_ACTION:
        return _named_action(text, request)
    if wanted := pattern(_WANTS_A_TICKET).search(text):
        return Command(operations=(CreateTicket(),), hedge=Hedges(text).around(*wanted.span()))
    return Command(operations=() if has(_CHANGES, text) else likely_reads(text))


def _named_action(text: str, request: Request) -> Command:
    actions = request.vocabulary.actions
    named = {find_name(actions, found[1]): found for found in mentions(actions, text, plural=True)}
    if len(named) != 1:
        return Command()
    [(action, found)] = named.items()
    return Command(
        action=found[1],
        parameters=parameters_in(text, action) if action else {},
        hedge=Hedges(text).around(*found.span()),
    )


def _completed(request: Request, reading: Understanding, answer: str) -> Request | None:
    """The request as the answer restates it ("close ENG-4") or ends it ("assign ENG-4", "Bo")."""
    said = read_command(answer, request.vocabulary)
    # "release" may be the label that Relay asked for.
    one_word = len(answer.split()) == 1 and reading.intent is Intent.PM_ACTION
    if said and said.exact and not one_word and not (said.action and reading.action):
        named = references(plain(request.text))
        if len(named) == 1 and any(map(_means_it, said.operations)):
            answer = pattern(r"\b(?:it|this|that)\b").sub(lambda _: named[0], answer, count=1)
        return replace(request, text=answer)
    if reading.stated or answers.is_yes(answer):
        return None
    opening = request.text.rstrip("?.! ")
    for joint in (" ", " to ", ": "):
        text = opening + joint + answer
        if (whole := read_command(text, request.vocabulary)) and whole.exact and reading.question:
            return replace(request, text=text)
    return None


def _means_it(operation: Operation) -> bool:
    return isinstance(operation, TicketOperation) and operation.ticket == ""


def _with_names_from(answer: str, reading: Understanding, request: Request) -> Understanding | None:
    """The reading with the repo, action or parameters that the answer gives, if it gives any."""
    text, vocabulary = plain(answer), request.vocabulary
    if reading.intent is Intent.PM_ACTION or has(r"not|no|don'?t|neither", text):
        return None
    update: dict[str, Any] = {}
    if repo := next(mentions(vocabulary.repos, text), None):
        update["repo"] = repo[1]
    if reading.intent is Intent.RUN_ACTION and not reading.question:
        if named := next(mentions(vocabulary.actions, text, plural=True), None):
            update["action"] = named[1]
        action = find_name(vocabulary.actions, update.get("action", reading.action))
        if action and (given := parameters_in(text, action)):
            update["parameters"] = reading.parameters | given
    if not update:
        return None
    # A longer answer may hold a condition.
    return reading.model_copy(update=update | {"stated": reading.stated and len(text.split()) <= 3})
