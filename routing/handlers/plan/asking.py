"""Telling a request for a review from a request for a change."""

import re

PULL = r"(?:\bprs?\b|\bpr\d|\bpull[ -]request|#\d|/pull/\d)"
BY_NUMBER = re.compile(r"\breview (\d{1,6})(?=\W*$|,| (?:please|pls|for me|when)\b)", re.IGNORECASE)
ASKING = re.compile(
    r"(?<!the )(?<!my )(?<!\ba )\b(?:review|look over)\b"
    rf"(?! (?:comment|feedback|note|suggestion|step)).{{0,100}}{PULL}"
    rf"|{PULL}.{{0,40}}\b(?:a|needs|for) (?:\w+ )?review\b"
    r"|\breview (?:it|this|that)\W*$"
    rf"|{BY_NUMBER.pattern}"
    rf"|\blook at (?:\S+ )?\S*{PULL}\S*(?: \d+)?(?: for me| please| pls)?\W*$",
    re.IGNORECASE,
)
REVIEWING = re.compile(
    r"\b(?:review\w*|look(?:s|ing)?|check|focus|comments?|notes?|nits?|mention|flag|point out)\b",
    re.IGNORECASE,
)


def for_review(text: str) -> bool:
    return bool(ASKING.search(text[:1000]))


def same_work(text: str, *, kind: str) -> bool:
    """Whether "also ..." can be about the waiting work. A review cannot rename anything."""
    if for_review(text):
        return False
    return kind != "review" or bool(REVIEWING.search(text))
