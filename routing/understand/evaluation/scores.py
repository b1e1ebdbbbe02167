"""Figures about readings whose real intent is known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from routing.router import Intent
from routing.understand.types import SILENT

THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
WRONG_ACTION_COST = 3  # As bad as this many needless questions.
BANDS = 10


@dataclass(frozen=True, kw_only=True)
class Judged:
    real: Intent
    read: Intent
    confidence: float
    may_ask: bool = True  # False for overheard messages, where Relay keeps quiet when unsure.

    @property
    def is_right(self) -> bool:
        return self.real is self.read


@dataclass(frozen=True)
class SweepRow:
    threshold: float
    wrong_actions: int  # Relay went ahead on the wrong intent.
    needless_questions: int  # It had read the intent rightly, and asked.
    missed: int  # It kept quiet about a request.

    @property
    def cost(self) -> int:
        return WRONG_ACTION_COST * self.wrong_actions + self.needless_questions + self.missed


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    count: int
    confidence: float
    accuracy: float


def sweep(judged: Sequence[Judged], thresholds: Iterable[float] = THRESHOLDS) -> list[SweepRow]:
    # Rule 1 comes before the threshold, so a silent reading is silent at any.
    heard = [each for each in judged if each.read not in SILENT]
    unheard = sum(each.read in SILENT and each.real not in SILENT for each in judged)
    rows = []
    for threshold in thresholds:
        unsure = [each for each in heard if each.confidence < threshold]
        rows.append(
            SweepRow(
                threshold,
                wrong_actions=sum(
                    not each.is_right and each.confidence >= threshold for each in heard
                ),
                needless_questions=sum(each.is_right and each.may_ask for each in unsure),
                missed=unheard
                + sum(each.real not in SILENT and not each.may_ask for each in unsure),
            )
        )
    return rows


def best_threshold(rows: Sequence[SweepRow], *, near: float) -> float:
    return min(rows, key=lambda row: (row.cost, abs(row.threshold - near))).threshold


def calibration(judged: Sequence[Judged]) -> list[Band]:
    """Confidence against accuracy, in each tenth of the scale that holds a reading."""
    groups: dict[int, list[Judged]] = {}
    for each in judged:
        groups.setdefault(min(int(each.confidence * BANDS), BANDS - 1), []).append(each)
    return [
        Band(
            low=index / BANDS,
            high=(index + 1) / BANDS,
            count=len(group),
            confidence=fmean(each.confidence for each in group),
            accuracy=fmean(each.is_right for each in group),
        )
        for index, group in sorted(groups.items())
    ]


def calibration_error(bands: Sequence[Band]) -> float:
    gaps = [abs(band.confidence - band.accuracy) for band in bands]
    return fmean(gaps, weights=[band.count for band in bands])
