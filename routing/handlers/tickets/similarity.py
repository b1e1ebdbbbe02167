"""Which tickets a few words describe, judged by the words and by their meaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz

from integrations.code_index.meaning import Embedder, embedder
from integrations.tracker import OPEN, Query, Ticket
from integrations.tracker.text import fold, stems_in, words_in
from routing.handlers.tickets.gateways import Found, Hits, TrackerGateway

MAX_BY_WORDS = 40
MAX_RECENT = 80  # Open tickets that are compared by meaning even if they share no word.
MAX_TERMS = 30
MAX_CACHED_TEXTS = 5000
MAX_CACHED_PAIRS = 50_000
MAX_DESCRIPTION_LENGTH = 600

# A ticket's score is the share of the words that it holds, plus the closeness of its title.
MIN_SCORE = 0.45
MIN_SCORE_TO_LIST = 0.7
MIN_CLOSENESS = 0.35  # Of a ticket that is chosen by meaning alone.
SAME_TITLE = 0.9
MIN_LEAD = 0.1
MIN_LEAD_WITH_SAME_WORDS = 0.2
FIELD_WEIGHT = 0.7  # For a word in a label, project, status or assignee. One in the title is 1.
DESCRIPTION_WEIGHT = 0.6
PART_OF_A_WORD = 0.7
MIN_PREFIX_LENGTH = 4
MIN_SPELLING = 82
MEANING_OF_ALL_WORDS = 0.7
UNLIKELY_STATE = 0.15  # Taken off a closed ticket or, for "reopen", off an open one.
MIN_DUPLICATE_CLOSENESS = 0.6
MIN_DUPLICATE_SCORE = 1.15

FILLER = frozenset(
    words_in(
        """
        a about after all already also am an and any anything are as at be because been being bc
        but by can card could did do does existing filed for from get got had has have how i if in
        into is issue issues it item its just like me my of on one ones or our s should so some
        something story stuff t task tasks than that the their them then there these they thing
        things this those ticket tickets to too us was we were what when where which while who why
        will with would you your
        """
    )
)


@dataclass(frozen=True)
class Scored:
    found: Found
    words: float
    meaning: float
    score: float

    @property
    def has_all_words(self) -> bool:
        return math.isclose(self.words, 1)

    @property
    def is_duplicate(self) -> bool:
        return self.meaning >= MIN_DUPLICATE_CLOSENESS and self.score >= MIN_DUPLICATE_SCORE


@lru_cache(MAX_CACHED_TEXTS)
def terms(text: str) -> tuple[str, ...]:
    words = (word for word in words_in(fold(text)) if word not in FILLER)
    return tuple(dict.fromkeys(stems_in(word)[0] for word in words))


def warm_up() -> None:
    """Load the sentence model, so that the first description does not wait for it."""
    if embed := embedder():
        embed("ticket")


def candidates(gateway: TrackerGateway, description: str, query: Query) -> Hits:
    """The tickets worth comparing, in the same few calls however many the tracker has."""
    words = " ".join(word for word in words_in(description) if fold(word) not in FILLER)
    by_words = gateway.candidates(words, query, limit=MAX_BY_WORDS)
    recent = gateway.select(query.where("stage", *OPEN), limit=MAX_RECENT)
    return Hits((by_words | recent).found, partial=by_words.partial)


def ranked(
    description: str, pool: Sequence[Found], *, is_open: bool | None = True, min_words: float = 0
) -> list[Scored]:
    """Best first. `is_open` is the state that the ticket is likely to be in, if either is."""
    wanted = terms(description)[:MAX_TERMS]
    held = [_weights(wanted, one.ticket) for one in pool]
    # A word that few of the tickets hold says the most.
    counts = [max(1, sum(bool(weights[n]) for weights in held)) for n in range(len(wanted))]
    rarity = [math.log(2 + len(pool) / count) for count in counts]
    gist = " ".join(word for word in description.split() if fold(word) not in FILLER)
    embed, scored = embedder(), []
    for one, weights in zip(pool, held, strict=True):
        share = math.fsum(map(float.__mul__, weights, rarity)) / (sum(rarity) or 1)
        if share < min_words:
            continue
        if embed:
            meaning = float(_vector(embed, gist or description) @ _vector(embed, one.ticket.title))
        else:  # The sentence model is not downloaded, so the words stand in for it.
            meaning = share * MEANING_OF_ALL_WORDS
        penalty = UNLIKELY_STATE if is_open not in (None, one.ticket.is_open) else 0
        scored.append(Scored(one, share, meaning, share + meaning - penalty))
    return sorted(scored, key=lambda one: -one.score)


def leaders(scored: Sequence[Scored]) -> list[Found]:
    """The best, and any that are too close to it to tell apart."""
    if not scored:
        return []
    best = scored[0]

    def is_tied(other: Scored) -> bool:
        if other.has_all_words and best.meaning < SAME_TITLE:
            return other.found.ticket.is_open == best.found.ticket.is_open
        lead = MIN_LEAD_WITH_SAME_WORDS if other.words >= best.words else MIN_LEAD
        return best.score - other.score < lead

    tied = [one.found for one in scored if is_tied(one) or one is best]
    stands_out = len(tied) == 1 and best.meaning >= MIN_CLOSENESS
    return tied if best.score >= MIN_SCORE or stands_out else []


def about(description: str, pool: Sequence[Found]) -> list[Found]:
    """For a search: the tickets whose titles hold every word, and those close in meaning."""
    scored = ranked(description, pool, is_open=None)
    close = leaders(
        [one for one in scored if one.meaning >= MIN_CLOSENESS or one.score >= MIN_SCORE_TO_LIST]
    )
    return [
        one.found for one in scored if one.has_all_words or one.is_duplicate or one.found in close
    ]


def hold_the_words(description: str, tickets: Sequence[Ticket]) -> bool:
    """Whether each has every word somewhere, and is not merely like the description."""
    return all(all(_weights(terms(description), ticket)) for ticket in tickets)


def spoken_of(text: str, pool: Sequence[Found], *, min_words: int = 2) -> Found | None:
    """The one ticket whose title a longer text comes close to, and takes enough words from."""
    said = terms(text)
    scored = [
        one
        for one in ranked(text, pool)
        if one.meaning >= MIN_CLOSENESS and _weights(said, one.found.ticket).count(1) >= min_words
    ]
    best = leaders(scored)
    return best[0] if len(best) == 1 else None


def duplicate(title: str, pool: Sequence[Found]) -> Found | None:
    """An open ticket that is likely to be about the same thing as a new one."""
    pool = [one for one in pool if one.ticket.is_open]
    # Meaning adds 1 at most, so a ticket with fewer of the words is not worth embedding.
    for one in ranked(title, pool, min_words=MIN_DUPLICATE_SCORE - 1)[:1]:
        if one.is_duplicate:
            return one.found
    return None


@lru_cache(MAX_CACHED_TEXTS)
def _vector(embed: Embedder, text: str) -> np.ndarray:
    return embed(text)


def _weights(wanted: Sequence[str], ticket: Ticket) -> list[float]:
    named = (*ticket.labels, *ticket.assignees, ticket.project, ticket.team)
    places = (
        (1.0, terms(ticket.title)),
        (FIELD_WEIGHT, terms(" ".join(one.name for one in named if one))),
        (DESCRIPTION_WEIGHT, terms(ticket.description[:MAX_DESCRIPTION_LENGTH])),
    )
    return [
        max((weight * _likeness(term, one) for weight, held in places for one in held), default=0.0)
        for term in wanted
    ]


@lru_cache(MAX_CACHED_PAIRS)
def _likeness(term: str, held: str) -> float:
    """1 for the same word, one cut short ("cert") or one misspelt. Less for half a compound."""
    if not (term.isascii() and held.isascii()):  # Some scripts have no spaces between words.
        return float(term in held)
    if term == held or not (term.isalpha() and held.isalpha()):
        return float(term.removesuffix("s") == held.removesuffix("s"))
    if min(len(term), len(held)) < MIN_PREFIX_LENGTH:
        return 0.0
    if held.startswith(term) or fuzz.ratio(term, held) > MIN_SPELLING:
        return 1.0
    return PART_OF_A_WORD if term.startswith(held) else 0.0
