"""What `relay eval` prints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from math import ceil
from statistics import median
from typing import Any

from routing.router import Intent
from routing.understand.cascade import STOOD_IN
from routing.understand.evaluation import scores
from routing.understand.evaluation.files import Labelled
from routing.understand.evaluation.requests import Grade
from routing.understand.types import Understanding

MISTAKES_SHOWN = 20


@dataclass(frozen=True)
class Result:
    row: Labelled
    found: Understanding
    seconds: float
    may_ask: bool
    grade: Grade | None  # Of a row that says what it wants.


def summarise(results: Sequence[Result], *, threshold: float, cost: Decimal) -> dict[str, Any]:
    times = sorted(each.seconds * 1000 for each in results)
    notes = (each.found.note for each in results)
    return {
        "messages": len(results),
        "read_by": dict(Counter(each.found.model for each in results)),
        "stand_ins": dict(Counter(note for note in notes if note.startswith(STOOD_IN))),
        "median_ms": median(times),
        "p95_ms": times[ceil(0.95 * len(times)) - 1],
        "cost_usd": float(cost),
        **_of_intents(results, threshold),
        **_of_whole_requests({each.row.line: each.grade for each in results if each.grade}),
    }


def _of_whole_requests(grades: dict[int, Grade]) -> dict[str, Any]:
    if not grades:
        return {}
    counts = Counter(grades.values())
    misses = [{"line": line, "grade": one} for line, one in grades.items() if not one.is_right]
    return {
        "whole_requests": {
            "right": 1 - len(misses) / len(grades),
            "with_no_tap": counts[Grade.RIGHT] / len(grades),
            "grades": {grade: counts[grade] for grade in Grade},
            "misses": misses,
        }
    }


def _of_intents(results: Sequence[Result], threshold: float) -> dict[str, Any]:
    by_line = {
        each.row.line: scores.Judged(
            real=each.row.intent,
            read=each.found.requests[0].intent,
            confidence=each.found.requests[0].confidence,
            may_ask=each.may_ask,
        )
        for each in results
        if each.row.intent
    }
    if not (judged := list(by_line.values())):
        return {}
    pairs = Counter((each.real, each.read) for each in judged)
    bands = scores.calibration(judged)
    return {
        "with_an_intent": len(judged),
        "accuracy": sum(each.is_right for each in judged) / len(judged),
        "confusion": {real: {read: pairs[real, read] for read in Intent} for real in Intent},
        "calibration_error": scores.calibration_error(bands),
        "calibration": [asdict(band) for band in bands],
        "threshold": threshold,
        "sweep": [
            asdict(row) | _sure(judged, row.threshold)
            for row in scores.sweep(judged, sorted({*scores.THRESHOLDS, threshold}))
        ],
        "mistakes": [
            {"line": line, "label": each.real, "read": each.read, "confidence": each.confidence}
            for line, each in by_line.items()
            if not each.is_right
        ],
    }


def _sure(judged: Sequence[scores.Judged], threshold: float) -> dict[str, float | None]:
    sure = [each.is_right for each in judged if each.confidence >= threshold]
    return {
        "sure": len(sure) / len(judged),
        "right_when_sure": sum(sure) / len(sure) if sure else None,
    }


def as_text(summary: dict[str, Any]) -> str:
    count, cost = summary["messages"], summary["cost_usd"]
    head = [
        "Read by            "
        + ", ".join(f"{model}: {n}" for model, n in summary["read_by"].items()),
        f"Cost               ${cost:.4f} (${cost / count * 1000:.2f} for 1,000 messages)",
        f"Time               median {summary['median_ms']:.1f} ms, 95% within"
        f" {summary['p95_ms']:.1f} ms",
        *(f"Claude did not read {n}: {note}" for note, n in summary["stand_ins"].items()),
    ]
    tables = []
    if labelled := summary.get("with_an_intent"):
        right = labelled - len(summary["mistakes"])
        head[:0] = [
            f"Intent right       {summary['accuracy']:.1%} ({right} of {labelled})",
            f"Calibration error  {summary['calibration_error']:.3f}",
        ]
        tables = [_confusion(summary), _calibration(summary), _sweep(summary)]
        tables += [_mistakes(summary)] if summary["mistakes"] else []
    if whole := summary.get("whole_requests"):
        head[:0] = [
            f"Requests right     {whole['right']:.1%}, {whole['with_no_tap']:.1%} with no tap"
        ]
        tables[:0] = [_grades(whole)]
    return "\n\n".join(["\n".join(head), *tables])


def _grades(whole: dict[str, Any]) -> str:
    def lines(grade: Grade) -> str:
        found = [str(miss["line"]) for miss in whole["misses"] if miss["grade"] == grade]
        return " ".join(found[:MISTAKES_SHOWN])

    rows = [[grade, count, lines(grade)] for grade, count in whole["grades"].items()]
    return _table("Whole requests", ["", "messages", "lines"], rows)


def _confusion(summary: dict[str, Any]) -> str:
    rows = [
        [
            real,
            *read.values(),
            _share(read[real] / total if (total := sum(read.values())) else None),
        ]
        for real, read in summary["confusion"].items()
    ]
    return _table("Confusion: your labels down, what was read across", ["", *Intent, "right"], rows)


def _calibration(summary: dict[str, Any]) -> str:
    rows = [
        [
            f"{band['low']:.1f} to {band['high']:.1f}",
            band["count"],
            f"{band['confidence']:.2f}",
            _share(band["accuracy"]),
        ]
        for band in summary["calibration"]
    ]
    return _table("Calibration", ["confidence", "messages", "mean", "right"], rows)


def _sweep(summary: dict[str, Any]) -> str:
    counts = ("wrong_actions", "needless_questions", "missed")
    rows = [
        [
            f"{row['threshold']:.2f}"
            + (" (yours)" if row["threshold"] == summary["threshold"] else ""),
            _share(row["sure"]),
            _share(row["right_when_sure"]),
            *(row[name] for name in counts),
        ]
        for row in summary["sweep"]
    ]
    header = ["threshold", "sure", "right when sure", *(name.replace("_", " ") for name in counts)]
    return _table("Ask when unsure", header, rows)


def _mistakes(summary: dict[str, Any]) -> str:
    surest = sorted(summary["mistakes"], key=lambda each: -each["confidence"])[:MISTAKES_SHOWN]
    rows = [
        [each["line"], each["label"], each["read"], f"{each['confidence']:.2f}"] for each in surest
    ]
    return _table("The surest mistakes", ["line", "label", "read", "confidence"], rows)


def _share(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.1%}"


def _table(title: str, header: list[str], rows: list[list[Any]]) -> str:
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    first, *rest = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in cells)
    return "\n".join([title, *lines])
