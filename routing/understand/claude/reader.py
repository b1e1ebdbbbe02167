"""Asks Claude about one request, and turns its reply into an FlatReading."""

from collections.abc import Sequence

from integrations.claude import Claude, UnusableReply
from routing.router import Intent
from routing.understand.claude import prompt
from routing.understand.claude.quotes import Quotes, Support
from routing.understand.claude.schema import Reading
from routing.understand.flat import FlatReading
from routing.understand.grammar import Hedge
from routing.understand.questions import HEDGED
from routing.understand.types import ReaderInput

TIMEOUT_SECONDS = 20
MAX_QUESTION_LENGTH = 500


class ClaudeReader:
    def __init__(
        self, claude: Claude, *, model: str, examples: Sequence[prompt.Taught] = ()
    ) -> None:
        self._claude, self._model, self._examples = claude, model, examples

    def read(self, request: ReaderInput) -> FlatReading:
        """Raises ServiceError: UnusableReply if Claude answered, but not with a reading."""
        reading = self._claude.ask(
            Reading,
            model=self._model,
            system=prompt.system(request.vocabulary, self._examples),
            prompt=prompt.user(request),
            timeout=TIMEOUT_SECONDS,
        )
        if request.thread and not request.addressed and reading.to_relay < 0.5:
            return FlatReading(
                model=self._model,
                intent=Intent.IGNORE,
                confidence=1 - reading.to_relay,
                to_relay=reading.to_relay,
            )
        return self._checked(reading, Quotes(request))

    def _checked(self, reading: Reading, quotes: Quotes) -> FlatReading:
        try:
            quoted = [(step.operation(), step.quote) for step in reading.steps]
        except ValueError:
            raise UnusableReply(
                "Claude described a ticket operation that makes no sense."
            ) from None
        parameters = {each.name: each.value for each in reading.parameters}
        supports = {quotes.for_operation(*each) for each in quoted}
        if reading.action:
            supports.add(quotes.for_action(reading.action, parameters, reading.action_quote))
        forbidden = Support.FORBIDDEN in supports
        acts = reading.intent in (Intent.PM_ACTION, Intent.RUN_ACTION)
        return FlatReading(
            model=self._model,
            intent=reading.intent,
            confidence=reading.confidence,
            to_relay=reading.to_relay,
            question=HEDGED[Hedge.NEGATION]
            if forbidden and acts
            else reading.question[:MAX_QUESTION_LENGTH].strip(),
            likeliest=tuple(dict.fromkeys([reading.intent, *reading.other_intents])),
            needs_repo=reading.needs_repo,
            repo=reading.repo,
            action="" if forbidden else reading.action,
            parameters=parameters,
            operations=() if forbidden else tuple(operation for operation, _ in quoted),
            stated=supports == {Support.STATED},
            tell=tuple(name.lstrip("@") for name in reading.tell if quotes.holds(name.lstrip("@"))),
        )
