"""Ranks files: BM25 of their best chunks and of the whole file, weighted by what the file is."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from tantivy import DocAddress, Occur, Query, Schema, Searcher

from integrations.code_index import chunks, meaning, paths, words
from integrations.code_index.paths import Role
from integrations.code_index.store import CHUNKS, FILES, CodeIndex, in_other_case
from integrations.git import Snapshot

MAX_CHARACTERS = 2000
MAX_TERMS = 40
MAX_CHUNKS = 400
MAX_RERANKED = 10
MAX_UNINDEXED_WORDS = 5
MAX_UNINDEXED_FILES = 60
NEAR = 3  # Words apart.

# Each is relative to one term in a chunk's text.
NAME_WEIGHT = 0.7
ADJACENT_WEIGHT = 0.3
NEAR_WEIGHT = 0.5
EXACT_WEIGHT = 3.0
RUNNER_UP_WEIGHT = 0.25
MEANING_WEIGHT = 0.7  # Of the best score, for each unit of cosine similarity.
ROLE_WEIGHTS = {
    Role.SOURCE: 1,
    Role.TEST: 0.6,
    Role.PAGE: 0.6,
    Role.GUIDE: 0.6,
    Role.OTHER: 0.65,
    Role.TEST_DATA: 0.4,
}
# A question can say which kind of file it is after. The first cue that fits holds.
ASKS_FOR = {
    r"how (?:do|can|should) (?:i|you)|how to|readme": {Role.GUIDE: 2, Role.PAGE: 1.25},
    r"tests?|tested|fixtures?|specs?|test_\w+": {Role.TEST: 1.25},
    r"docs|document(?:ed|ation)": {Role.GUIDE: 1.25, Role.PAGE: 1.25},
}


@dataclass(frozen=True)
class Passage:
    first: int
    title: str
    text: str


@dataclass(frozen=True)
class Found:
    path: str
    blob: str
    score: float
    passages: tuple[Passage, ...]  # Best first.

    def best_lines(self, question: str) -> list[tuple[int, str]]:
        """The number and text of the line that fits best in each passage."""
        wanted = {*words.asked_terms(question), *words.unsplit(question)}
        exact = list(filter(words.is_identifier, words.WORD.findall(question)))

        def fit(numbered: tuple[int, str]) -> float:
            line = numbered[1]
            name = set(words.terms(chunks.defined_on(line)))
            in_name = len(wanted & name) * (1.5 + (name <= wanted))
            in_line = len(wanted & words.held_terms(line))
            return in_line + in_name + any(one in line for one in exact) + bool(line.strip()) / 2

        lines = (enumerate(passage.text.split("\n"), passage.first) for passage in self.passages)
        return [max(numbered, key=fit) for numbered in lines]


def search(index: CodeIndex, question: str, *, limit: int, rerank: bool = True) -> list[Found]:
    question = question[:MAX_CHARACTERS]
    terms = words.asked_terms(question)[:MAX_TERMS]
    searcher = index.chunks.searcher()
    hits = searcher.search(_chunk_query(question, terms), MAX_CHUNKS, count=False).hits
    keys = searcher.fast_field_values("file", [address for _, address in hits])
    by_file: dict[object, list[tuple[float, DocAddress]]] = defaultdict(list)
    for file_key, hit in zip(keys, hits, strict=True):
        by_file[file_key].append(hit)

    cues = (cue for cue in ASKS_FOR if re.search(rf"\b(?:{cue})(?!\w)", question, re.IGNORECASE))
    weights = ROLE_WEIGHTS | ASKS_FOR.get(next(cues, ""), {})
    ranked = []
    for key, path, blob, score in _score_files(index, terms, list(by_file)):
        best, *others = (score for score, _ in by_file[key][:3])
        score += best + RUNNER_UP_WEIGHT * sum(others)
        ranked.append((score * weights[paths.role_of(path)], path, blob, by_file[key]))

    found: list[Found] = []
    for score, path, blob, its_hits in sorted(ranked, key=lambda row: (-row[0], row[1])):
        close = [address for value, address in its_hits[:2] if value > its_hits[0][0] / 2]
        file = Found(path, blob, score, tuple(_passage(searcher, address) for address in close))
        if not any(_is_copy(file, other) for other in found):
            found.append(file)
        if len(found) == max(limit, MAX_RERANKED if rerank else 0):
            break
    return (_reranked(question, found) if rerank else found)[:limit]


def search_unindexed(snapshot: Snapshot, question: str, *, limit: int) -> list[Found]:
    """Indexes, in memory, only the files in which git finds the question's rarest words."""
    longest = sorted(
        dict.fromkeys(words.asked_terms(question[:MAX_CHARACTERS])), key=len, reverse=True
    )
    scores: Counter[str] = Counter()
    for term in longest[:MAX_UNINDEXED_WORDS]:
        term = term.removesuffix("i") or term  # The stem of "retry" is "retri".
        holding = snapshot.holding(term)
        for path in holding:
            if paths.is_worth_indexing(path, snapshot.sizes.get(path, 0)):
                rarity = math.log(1 + len(snapshot.entries) / len(holding))
                weight = ROLE_WEIGHTS[paths.role_of(path)] * (1 + (term in path.lower()))
                scores[path] += round(100 * rarity * weight)
    index = CodeIndex()
    likely = snapshot.sizes_of(path for path, _ in scores.most_common(MAX_UNINDEXED_FILES))
    index.write(snapshot, likely, replacing=None)
    return search(index, question, limit=limit)


def _chunk_query(question: str, terms: list[str]) -> Query:
    parts = [*_each(CHUNKS, "body", terms), *_each(CHUNKS, "name", terms, NAME_WEIGHT)]
    parts += in_other_case(words.ASKING.sub(" ", question))[:MAX_TERMS]
    for pair in dict.fromkeys(pairwise(terms)):
        if pair[0] != pair[1]:
            parts += [_phrase(pair, ADJACENT_WEIGHT), _phrase(pair, NEAR_WEIGHT, slop=NEAR)]
    quoted = ["".join(groups) for groups in words.QUOTED.findall(question)]
    # In a question of a word or two, each may be a name.
    names = [
        words.whole_name(word)
        for word in words.WORD.findall(words.ASKING.sub(" ", question))
        if words.is_identifier(word) or word in quoted or (len(terms) <= 2 and words.terms(word))
    ]
    # Where one name is the whole question, its definition beats any amount of its parts.
    is_one_name = any(words.terms(word) == terms for word in words.WORD.findall(question))
    parts += _each(CHUNKS, "defines", names[:MAX_TERMS], EXACT_WEIGHT * (3 if is_one_name else 1))
    exact = [*quoted, *filter(words.is_identifier, words.WORD.findall(question))][:MAX_TERMS]
    parts += [_phrase(phrase, 1) for phrase in map(words.terms, exact) if len(phrase) > 1]
    return Query.boolean_query([(Occur.Should, part) for part in parts])


def _score_files(
    index: CodeIndex, terms: list[str], keys: list[object]
) -> Iterator[tuple[object, str, str, float]]:
    """The key, path, blob and score of each of the files."""
    among = Query.const_score_query(Query.term_set_query(FILES, "file", keys), 0)
    parts = [*_each(FILES, "body", terms), *_each(FILES, "name", terms)]
    query = Query.boolean_query([(Occur.Must, among), *((Occur.Should, part) for part in parts)])
    searcher = index.files.searcher()
    hits = searcher.search(query, MAX_CHUNKS, count=False).hits
    found = searcher.fast_field_values("file", [address for _, address in hits])
    for key, (score, address) in zip(found, hits, strict=True):
        document = searcher.doc(address)
        yield key, document["path"][0], document["content"][0].decode(), score


def _each(schema: Schema, field: str, terms: Iterable[str], weight: float = 1) -> list[Query]:
    queries = (Query.term_query(schema, field, term, "freq") for term in dict.fromkeys(terms))
    return [Query.boost_query(query, weight) for query in queries]


def _phrase(terms: Iterable[str], weight: float, *, slop: int = 0) -> Query:
    return Query.boost_query(Query.phrase_query(CHUNKS, "body", [*terms], slop), weight)


def _passage(searcher: Searcher, address: DocAddress) -> Passage:
    chunk = searcher.doc(address)
    return Passage(chunk["line"][0], chunk["title"][0].decode(), chunk["content"][0].decode())


def _is_copy(file: Found, other: Found) -> bool:
    """The same bytes, or one page in another format, version or language."""
    if file.blob == other.blob:
        return True
    one, two = PurePosixPath(file.path), PurePosixPath(other.path)
    if one.stem != two.stem or not all(paths.PAGE.search(str(path)) for path in (one, two)):
        return False
    ours, theirs = (set(words.terms(found.passages[0].text)) for found in (file, other))
    return one.parent == two.parent or len(ours & theirs) >= 0.7 * len(ours | theirs)


def _reranked(question: str, found: list[Found]) -> list[Found]:
    if len(found) < 2 or not (embed := meaning.embedder()):
        return found
    asked = embed(question)

    def rescored(file: Found) -> Found:
        name = PurePosixPath(file.path).name
        texts = (f"{name} {passage.title} {passage.text[:700]}" for passage in file.passages)
        similarity = max(float(asked @ embed(" ".join(words.PART.findall(t)))) for t in texts)
        return replace(file, score=file.score + MEANING_WEIGHT * found[0].score * similarity)

    return sorted(map(rescored, found), key=lambda file: -file.score)
