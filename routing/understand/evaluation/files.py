"""Reads labelled messages from CSV or JSON Lines, or says what is wrong with the file."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from pydantic import BaseModel, Field, ValidationError, field_validator

from routing.router import Intent
from routing.understand.evaluation.requests import Want
from routing.understand.types import RELAY, Turn

MAX_BYTES = 50_000_000
MAX_PROBLEMS = 10
HEADER_WITHIN = 30  # Rows. A title and notes may stand above it.
DELIMITERS = ",;\t|"
OTHER_NAMES = {
    "text": ("message", "message_text", "request", "utterance"),
    "intent": ("label", "expected", "expected_intent"),
}
_SAVE_AS = "In a spreadsheet, choose Save As and “CSV UTF-8”."
_INTENTS = {intent.replace("_", ""): intent for intent in Intent}

Rows = Iterator[tuple[int, dict[str, Any]]]


class BadFile(Exception):
    """The message names the cause and, where there is one, the line."""


class Labelled(BaseModel):
    line: int
    text: str = Field(pattern=r"\S", coerce_numbers_to_str=True)
    intent: Intent | None = None
    want: Want | None = None
    author: str = Field(default="Someone", coerce_numbers_to_str=True)
    addressed: bool | None = None
    thread: tuple[Turn, ...] = ()

    @field_validator("intent", mode="before")
    @classmethod
    def _any_spelling(cls, value: object) -> Intent:
        if (intent := _INTENTS.get(_name(str(value)).replace("_", ""))) is None:
            raise ValueError(f"{str(value)[:40]!r} is none of {', '.join(Intent)}")
        return intent

    @field_validator("addressed", mode="before")
    @classmethod
    def _without_padding(cls, value: object) -> object:
        return value.strip() if isinstance(value, str) else value

    @field_validator("thread", "want", mode="before")
    @classmethod
    def _from_a_cell(cls, value: object) -> object:
        return json.loads(value) if isinstance(value, str) else value

    @field_validator("thread")
    @classmethod
    def _relay_in_any_case(cls, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
        return tuple(Turn(RELAY, t.text) if t.author.casefold() == "relay" else t for t in turns)


def read_file(path: Path, *, max_length: int) -> list[Labelled]:
    """All of the file's messages. With one bad row it gives none, so no score is skewed unseen."""
    text = _text(path)
    is_json = re.match(r'\s*+(?:(?:#|//|```).*+\s*+)*+(?:\{\s*+"|\[\s*+\{)', text)
    rows = _json_rows(text) if is_json else _table_rows(text)
    labelled, problems = [], []
    for line, cells in rows:
        try:
            given = {
                name: cell for name, cell in cells.items() if str(cell).strip() and cell is not None
            }
            labelled.append(Labelled.model_validate(given | {"line": line}))
        except ValidationError as error:
            problems.append(f"Line {line}: {_explain(error)}.")
        else:
            if not (labelled[-1].intent or labelled[-1].want):
                problems.append(f"Line {line}: it has no intent.")
            elif len(labelled[-1].text) > max_length:
                problems.append(f"Line {line}: text is over {max_length:,} characters.")
        if len(problems) == MAX_PROBLEMS:
            break
    if problems or not labelled:
        raise BadFile("\n".join(problems) or "There is a header, but no message under it.")
    return labelled


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadFile(f"{error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise BadFile(f"It is over {MAX_BYTES // 1_000_000} MB. Score a part of it.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadFile(f"It is not UTF-8 text. {_SAVE_AS}") from error
    if "\0" in text:
        raise BadFile(f"It holds NUL characters, as UTF-16 does. {_SAVE_AS}")
    if not text.strip():
        raise BadFile("It is empty.")
    return text


def _json_rows(text: str) -> Rows:
    for line, words in enumerate(io.StringIO(text, newline=None), start=1):
        if not words.strip():
            continue
        try:
            row = json.loads(words)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise BadFile(f"Line {line} is not a JSON object. JSON Lines has a whole one a line.")
        yield line, dict(zip(_columns(row, line), row.values(), strict=True))


def _table_rows(text: str) -> Rows:
    csv.field_size_limit(MAX_BYTES)
    start, delimiter, header = _header(text)
    columns = _columns(header, start)
    lines = io.StringIO(text, newline=None).readlines()[start:]
    table = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in table:
            named = dict(zip(columns, cells, strict=False))
            if "".join(cells[len(columns) :]).strip():
                raise BadFile(
                    f"Line {line} has more cells than the header."
                    f" Put a text that holds {delimiter!r} in double quotes."
                )
            if "".join(cells).strip() and cells != header:
                yield line, named
            line = start + table.line_num + 1
    except csv.Error as error:
        raise BadFile(
            f"Line {line} has a stray double quote. Inside a quoted cell, write it twice."
        ) from error


def _header(text: str) -> tuple[int, str, list[str]]:
    """The line that names both columns, the delimiter under which it does, and its cells."""
    lines = io.StringIO(text, newline=None)
    for line, words in zip(range(1, HEADER_WITHIN + 1), lines, strict=False):
        for delimiter in DELIMITERS:
            [cells] = csv.reader([words.rstrip("\n")], delimiter=delimiter, skipinitialspace=True)
            if "text" in (named := _renamed(cells)) and {"intent", "want"} & set(named):
                return line, delimiter, cells
    raise BadFile("No header names the columns “text” and “intent”.")


def _columns(names: Iterable[str], line: int) -> list[str]:
    columns = _renamed(names)
    for field in Labelled.model_fields:
        if columns.count(field) > 1:
            raise BadFile(f"Line {line} names “{field}” twice.")
    return columns


def _renamed(names: Iterable[str]) -> list[str]:
    """A column by another name stands in only where the usual one is missing."""
    columns = [_name(name) for name in names]
    for usual, others in OTHER_NAMES.items():
        if usual not in columns:
            columns = [usual if column in others else column for column in columns]
    return columns


def _name(words: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", normalize("NFKC", words).casefold()))


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = problem["loc"][0]
    if problem["type"] == "missing" and len(problem["loc"]) == 1:
        return f"it has no {field}"
    if field == "addressed":
        return f"addressed must be true or false, not {str(problem['input'])[:40]!r}"
    if field == "thread":
        return 'thread must be a JSON list of {"author": ..., "text": ...}'
    field = ".".join(map(str, problem["loc"])) if field == "want" else field
    return f"{field}: {problem['msg'].removeprefix('Value error, ')}"
