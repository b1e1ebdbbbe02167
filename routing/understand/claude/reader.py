"""Asks Claude about a message, and hands its reply to the assembly."""

from collections.abc import Sequence

from integrations.claude import Claude, UnusableReply
from routing.router import Intent
from routing.understand import audience
from routing.understand.assembly import call_offs, sentences
from routing.understand.assembly.clauses import ParsedClause
from routing.understand.assembly.message import assemble
from routing.understand.built_in import BuiltInReader
from routing.understand.claude import prompt
from routing.understand.claude.quotes import QuoteChecker
from routing.understand.claude.schema import Reading
from routing.understand.learning.lessons import Taught
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import NameType
from routing.understand.types import ParsedRequest, ReaderInput, Understanding

TIMEOUT_SECONDS = 20


class ClaudeReader:
    def __init__(
        self,
        claude: Claude,
        built_in: BuiltInReader | None = None,
        *,
        model: str,
        examples: Sequence[Taught] = (),
    ) -> None:
        self._claude, self._built_in = claude, built_in or BuiltInReader()
        self._model, self._examples = model, examples

    def read(self, request: ReaderInput) -> Understanding:
        """Raises ServiceError: UnusableReply if Claude answered, but not with a reading."""
        thread = self._built_in.memory(request)
        reading = self._claude.ask(
            Reading,
            model=self._model,
            system=prompt.system(request.vocabulary, self._examples),
            prompt=prompt.user(thread),
            timeout=TIMEOUT_SECONDS,
        )
        if not reading.requests:
            raise UnusableReply("Claude did not say what the message is.")
        clauses = QuoteChecker(request, self._built_in.tag).clauses(reading.requests)
        requests, not_done = assemble(clauses, thread)
        found = Understanding(
            model=self._model,
            to_relay=reading.to_relay,
            requests=tuple(requests or [_no_request(clauses, reading, request)]),
            not_done=tuple(not_done),
            call_offs=call_offs.found_in(clauses, requests, thread),
            amended=thread.amended_by(requests),
        )
        return audience.heard(request, found)


def _no_request(
    clauses: list[ParsedClause], reading: Reading, request: ReaderInput
) -> ParsedRequest:
    first = reading.requests[0]
    for clause in clauses:
        if clause.kind in sentences.NOT_A_COMMAND and request.addressed:
            return ParsedRequest(
                intent=Intent.RUN_ACTION
                if clause.said.names(NameType.ACTION)
                else Intent.PM_ACTION,
                confidence=first.confidence,
                question=sentences.NOT_A_COMMAND[clause.kind],
            )
    if first.kind in (Kind.CHIT_CHAT, Kind.ASIDE, *sentences.NOT_A_COMMAND):
        intent = Intent.CHIT_CHAT if first.kind == Kind.CHIT_CHAT else Intent.IGNORE
        return ParsedRequest(intent=intent, confidence=first.confidence)
    return ParsedRequest(intent=Intent.QUESTION, confidence=0, question=sentences.UNCLEAR)
