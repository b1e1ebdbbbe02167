"""Which files and lines best fit some terms. Rare terms, names and definitions count most."""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from integrations.git import Hit, Snapshot, secrecy

FILES_READ_CLOSELY = 80
LINES_READ_CLOSELY = 10_000
LINES_PER_FILE = 2
WEAKEST_SHARE = 0.4  # Of the best file's score.
GENERATED = (
    *("*.lock", "*-lock.json", "*-lock.yaml", "*go.sum", "*.map", "*.min.js", "*.min.css"),
    *("*.po", "*.svg", "*.snap", "node_modules/*", "*/node_modules/*"),
)
SECONDARY = re.compile(
    r"(^|[/_.])(tests?|specs?|fixtures|vendor|third_party|changelog|license)([/_.]|$)", re.I
)
DEFINITION = re.compile(
    r"(?:(?:export|default|public|private|static|async|pub|abstract|final) )*"
    r"(?:def|class|function|func|fn|interface|struct|enum|trait|type|module|const)"
    r" (?:\([^)]{0,80}\) )?(\w+)|([A-Z][A-Z0-9_]+)(?::[^=]{0,80})? ?=[^=]"
)
IMPORT = re.compile(r"(?:import|from|use|using|#include) |.{0,80}\brequire\(")
WORD_START = re.compile(r"(?<![A-Za-z])(?=[A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Found:
    path: str
    score: float
    lines: tuple[Hit, ...]  # Best first. Empty where only the file's name fits.


def rank(snapshot: Snapshot, terms: Collection[str], *, limit: int) -> list[Found]:
    hits: dict[str, list[Hit]] = defaultdict(list)
    for hit in snapshot.search(list(terms), skip=GENERATED):
        hits[hit.path].append(hit)
    paths = snapshot.files()
    named = [path for path in paths if _held(terms, path.rpartition("/")[2])]
    texts = {path: "" for path in named if not secrecy.is_secret(path)} | {
        path: "\n".join(hit.raw for hit in found).lower() for path, found in hits.items()
    }
    weights = {
        term: math.log(1 + len(paths) / (1 + sum(term in text for text in texts.values())))
        for term in terms
    }
    rough = {path: _rough_score(path, text, weights) for path, text in texts.items()}
    likely = sorted(rough, key=lambda path: (-rough[path], path))[:FILES_READ_CLOSELY]
    files: list[Found] = []
    room = LINES_READ_CLOSELY
    for path in likely:
        if room > 0 or len(files) < limit:
            files.append(_read_closely(path, hits[path][:LINES_READ_CLOSELY], weights))
            room -= len(hits[path])
    files.sort(key=lambda found: (-found.score, found.path))
    return [found for found in files[:limit] if found.score > files[0].score * WEAKEST_SHARE]


def _rough_score(path: str, text: str, weights: dict[str, float]) -> float:
    return sum(
        weight
        * (
            _saturated(text.count(term))
            + (term in path.lower())
            + any(f"{opening} {term}" in text for opening in ("def", "class", "function", "func"))
        )
        for term, weight in weights.items()
    )


def _read_closely(path: str, hits: list[Hit], weights: dict[str, float]) -> Found:
    counts: dict[str, int] = defaultdict(int)
    scored = []
    for hit in hits:
        line = hit.raw.strip()[:200]
        if held := _held(weights, line):
            scored.append((_line_score(line, held, weights), hit))
            for term in held:
                counts[term] += 1
    scored.sort(key=lambda pair: -pair[0])
    best = scored[0][0] if scored else 0
    folder, _, name = path.rpartition("/")
    score = (
        best / 2
        + sum(weights[term] * _saturated(count) for term, count in counts.items())
        + sum(weights[term] for term in _held(weights, name))
        + sum(weights[term] for term in _held(weights, folder)) / 2
    )
    if (secondary := SECONDARY.search(path)) and not _held(weights, secondary[2]):
        score *= 0.6
    lines = tuple(hit for value, hit in scored[:LINES_PER_FILE] if value > best * WEAKEST_SHARE)
    return Found(path, score, lines)


def _line_score(line: str, held: list[str], weights: dict[str, float]) -> float:
    score = sum(weights[term] for term in held)
    if IMPORT.match(line):
        return score / 4
    if definition := DEFINITION.match(line):
        name = definition[1] or definition[2]
        in_name = _held(held, name)
        share = min(1, sum(map(len, in_name)) / len(name))
        score += sum(weights[term] for term in in_name) * (0.5 + 2 * share**2)
    return score


def _held(terms: Collection[str], text: str) -> list[str]:
    """The terms that start a word of the text, so that "tax" is in "taxRate" but not "syntax"."""
    lower = text.lower()
    held = []
    for term in terms:
        at = lower.find(term)
        while at > 0 and term[0].isalpha() and term.isascii() and not WORD_START.match(text, at):
            at = lower.find(term, at + 1)
        if at >= 0:
            held.append(term)
    return held


def _saturated(count: int) -> float:
    return count / (count + 1.5)
