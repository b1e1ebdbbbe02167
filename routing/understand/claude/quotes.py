"""From Claude's requests to clauses. Whatever the author's own words do not bear out is a guess."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from integrations.ticket_fields import FIELDS, GROUPS
from routing.understand.assembly import doubts, english
from routing.understand.assembly.clauses import (
    ACTING,
    NO_WORDS,
    REQUESTS,
    Criterion,
    NewValue,
    ParsedClause,
)
from routing.understand.assembly.roles import clause_of
from routing.understand.claude.schema import WantedChange, WantedRequest
from routing.understand.tagging.labels import NOT_COMMANDS, Kind, Unsupported
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.types import Phrase, Tagging, text_of
from routing.understand.tagging.words import NameType, Word
from routing.understand.types import QuestionKind, ReaderInput

MAX_QUESTION_LENGTH = 500
SURE = 0.9  # From here on, the tagger's word counts against Claude's.

_TELLING = {
    *(NameType.TICKET, NameType.PERSON, NameType.PRIORITY, NameType.REPO),
    *(NameType.CHOICE, NameType.VERSION, NameType.PATH),
}


class QuoteChecker:
    def __init__(self, request: ReaderInput, tag: Callable[[ReaderInput], Tagging]) -> None:
        self._vocabulary = request.vocabulary
        self._text = "\n".join([request.text, *(answer for _, answer in request.clarifications)])
        tagging = tag(replace(request, text=self._text))
        self._words = [word for word in tagging.words if not english.is_mark(word)]
        self._all_words = tagging.words
        self._local = [clause_of(part) for part in tagging.parts]

    def clauses(self, requests: Sequence[WantedRequest]) -> list[ParsedClause]:
        """With the rest of the message, as the tagger reads it."""
        clauses = [self._clause(each) for each in requests]
        quoted = {id(word) for clause in clauses for word in clause.said.words}
        before, after = list[ParsedClause](), list[ParsedClause]()
        for local in self._local:
            rest = tuple(word for word in local.said.words if id(word) not in quoted)
            if not english.content(rest):
                continue
            whole = not any(id(word) in quoted for word in english.content(local.said.words))
            kind = local.kind if whole and local.kind in NOT_COMMANDS else Kind.BACKGROUND
            said = Phrase(words=rest, text=text_of(self._text, rest))
            other = ParsedClause(kind=Kind.HYPOTHETICAL if kind in REQUESTS else kind, said=said)
            if whole and _is_missed(local, clauses):
                clauses[0].guessed = True
                other.unplaced += [said.text] if local.confidence >= SURE else []
            first = min((one.said.words[0].start for one in clauses if one.said.words), default=0)
            (before if rest[0].start < first else after).append(other)
        return [*before, *clauses, *after]

    def _clause(self, wanted: WantedRequest) -> ParsedClause:
        kind, topic, quoted = Kind(wanted.kind), str(wanted.topic), self._find(wanted.quote)
        clause = ParsedClause(
            kind=kind,
            said=quoted or self._phrase(wanted.quote),
            confidence=wanted.confidence,
            complete=True,
            guessed=not quoted,
            wait=wanted.wait.strip(),
            tell=[name.lstrip("@") for name in wanted.tell if self._find(name)],
            targets=[self._phrase(words) for words in wanted.tickets if words.strip()],
            excepted=[self._phrase(words) for words in wanted.except_tickets if words.strip()],
            criteria=[
                Criterion(str(one.field), one.test, self._phrase(value), (), one.negated, at > 0)
                for one in wanted.conditions
                for at, value in enumerate(one.values or [""])
            ],
            new_values=[self._new_value(str(one.field), one) for one in wanted.changes],
            summary=wanted.summary,
            group_by=wanted.group_by if wanted.group_by in GROUPS else "",
            actions=[self._phrase(wanted.action)] if wanted.action else [],
            repos=[self._phrase(wanted.repo)] if wanted.repo else [],
            parameters=[
                (one.name, self._phrase(one.value)) for one in wanted.parameters if one.value
            ],
            asked=topic == QuestionKind.TICKETS,
            question=wanted.question[:MAX_QUESTION_LENGTH].strip(),
        )
        if kind is Kind.QUESTION:
            known = topic in list(QuestionKind)
            clause.question_kind = QuestionKind(topic) if known else QuestionKind.GENERAL
        if kind is Kind.CANNOT and topic in list(Unsupported):
            clause.unsupported = Unsupported(topic)
        if quoted and kind in ACTING:
            self._check(clause)
        if kind is Kind.READ:
            clause.ranking = next(filter(None, (one.ranking for one in self._beside(clause))), None)
        return clause

    def _beside(self, clause: ParsedClause) -> list[ParsedClause]:
        """The tagger's clauses that share words with it."""
        own = set(map(id, english.content(clause.said.words)))
        return [one for one in self._local if own & set(map(id, one.said.words))]

    def _new_value(self, field: str, change: WantedChange) -> NewValue:
        modes = FIELDS[field].modes if field in FIELDS else ("set",)
        mode = modes[0] if change.mode == "set" else change.mode
        return NewValue(field, mode, self._phrase(change.value))

    def _check(self, clause: ParsedClause) -> None:
        """The quote must hold the tickets and the values, and the tagger must read a command."""
        beside = self._beside(clause)
        if beside and all(one.kind is Kind.FORBIDDEN and one.confidence >= SURE for one in beside):
            clause.kind = Kind.FORBIDDEN
            return
        clause.guessed |= not beside or any(
            one.kind is not clause.kind or (one.wait and not clause.wait) or doubts.in_clause(one)
            for one in beside
        )
        # A verb can stand for a value, as "close" does, and only the tagger can vouch for that.
        verbs = {(each.field, each.mode, each.implied) for one in beside for each in one.new_values}
        values = [
            each.words if each.words.text or each.mode != "clear" else None
            for each in clause.new_values
            if (each.field, each.mode, each.words.text.casefold()) not in verbs
        ]
        modes = {(field, mode) for field, mode, _ in verbs}
        clause.guessed |= any((each.field, each.mode) not in modes for each in clause.new_values)
        values += [*clause.targets, *clause.excepted, *clause.actions, *clause.repos]
        values += [words for _, words in clause.parameters] + [one.words for one in clause.criteria]
        said = _spellings(clause.said.words)
        given = [_spellings(words.words) if words else set() for words in values]
        clause.guessed |= not all(words and words <= said for words in given)
        # A name in the quote that Claude made nothing of may change what is meant.
        names = [w for w in clause.said.words if w.names.keys() & _TELLING]
        clause.guessed |= not _spellings(names) <= set().union(*given, map(str.lower, clause.tell))
        clause.guessed |= sum(len(one.criteria) for one in beside) != len(clause.criteria)
        clause.guessed |= len(beside) > 1 and len(clause.targets) > 1

    def _find(self, quote: str) -> Phrase | None:
        """Where the quote stands in the message, whatever its case and punctuation."""
        wanted = [word.spelling for word in self._phrase(quote).words if not english.is_mark(word)]
        spellings = [word.spelling for word in self._words]
        for at in range(len(spellings) - len(wanted) + 1 if wanted else 0):
            if spellings[at] == wanted[0] and spellings[at : at + len(wanted)] == wanted:
                start, end = self._words[at].start, self._words[at + len(wanted) - 1].end
                words = tuple(word for word in self._all_words if start <= word.start < end)
                return Phrase(words=words, text=self._text[start:end])
        return None

    def _phrase(self, text: str) -> Phrase:
        text = text.strip()
        return Phrase(words=tuple(spot(text, self._vocabulary)), text=text) if text else NO_WORDS


def _is_missed(local: ParsedClause, clauses: Sequence[ParsedClause]) -> bool:
    """Whether the tagger sees a command for a ticket or an action that Claude left out."""
    asked = [clause for clause in clauses if clause.kind in REQUESTS]
    covered = {
        name
        for clause in asked
        for words in (*clause.targets, *clause.actions, *(one.words for one in clause.new_values))
        for name in words.names(NameType.TICKET) + words.names(NameType.ACTION)
    }
    named = {name for words in local.actions for name in words.names(NameType.ACTION)}
    if local.new_values:
        named = {key for words in local.targets for key in words.names(NameType.TICKET)}
    return bool(asked and named - covered)


def _spellings(words: Sequence[Word]) -> set[str]:
    """A name counts by what it names, so "p1" bears out "high"."""
    kept = (word for word in words if not english.is_mark(word))
    return {next(iter(word.names.values()), word.spelling).casefold() for word in kept}
