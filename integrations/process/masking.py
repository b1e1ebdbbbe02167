"""Keeps secrets out of output, however the output is cut into chunks."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

MASK = "***"
MIN_PART_LENGTH = 8  # Shorter parts of a secret would match ordinary words.


def mask(text: str, secrets: Iterable[str]) -> str:
    return Masker(secrets).feed(text, final=True)


class Masker:
    """Holds back only the text that could be the start of a secret."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._spellings = {form for secret in secrets for form in _spellings(secret) if form}
        self._held = ""
        self._held_secret = 0  # How much of the held text ends a secret that began before it.
        self._masking = False

    def feed(self, chunk: str, *, final: bool = False) -> str:
        text = self._held + chunk
        ready = min((_unfinished(text, form) for form in self._spellings), default=len(text))
        spans = [(0, self._held_secret), *self._occurrences(text)]
        if final:
            if len(text) - ready >= MIN_PART_LENGTH:  # The program was stopped in mid-secret.
                spans.append((ready, len(text)))
            ready = len(text)

        shown, position = [], 0
        for start, end in sorted(span for span in spans if span[0] < min(span[1], ready)):
            if start > position:
                shown.append(text[position:start])
                self._masking = False
            if not self._masking:  # Secrets that touch or overlap share one mask.
                shown.append(MASK)
                self._masking = True
            position = max(position, end)
        if position < ready:
            shown.append(text[position:ready])
            self._masking = False
        self._held = text[ready:]
        self._held_secret = max(position - ready, self._held_secret - ready, 0)
        return "".join(shown)

    def _occurrences(self, text: str) -> Iterator[tuple[int, int]]:
        for form in self._spellings:
            start = -1
            while (start := text.find(form, start + 1)) >= 0:
                yield start, start + len(form)


def _unfinished(text: str, form: str) -> int:
    """Where `text` starts to spell `form` without finishing it; else the end of `text`."""
    start = max(len(text) - len(form), -1)
    while (start := text.find(form[0], start + 1)) >= 0:
        if form.startswith(text[start:]):
            return start
    return len(text)


def _spellings(secret: str) -> Iterator[str]:
    """The ways in which programs print a secret by accident."""
    secret = secret.strip()
    yield from (secret, quote(secret), quote(secret, safe=""), quote_plus(secret))
    yield json.dumps(secret)[1:-1]
    parts = [line.strip() for line in secret.splitlines()]
    raw = secret.encode()
    # Inside longer base64, as in a Basic header, a secret can start at any of three offsets.
    for offset in range(3):
        whole_groups = (len(raw) - offset) // 3 * 3
        parts.append(b64encode(raw[offset : offset + whole_groups]).decode())
    parts.append(b64encode(raw).decode())
    yield from (part for part in parts if len(part) >= MIN_PART_LENGTH)
