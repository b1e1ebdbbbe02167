"""Cuts a file at its definitions, or a page at its headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

MAX_LINES = 60
MAX_LINE_LENGTH = 300
MODIFIER = (
    r"(?:export|default|public|private|protected|internal|static|async|abstract|final|override|open"
    r"|sealed|data|suspend|inline|virtual|partial|unsafe|declare|typedef|local|pub(?:\(\w+\))?)"
)
DEFINITION = re.compile(
    rf"""[ \t]*(?:
        (?:{MODIFIER}\ )*
        (?:def|defp|defmodule|class|function\*?|func|fun|fn|interface|struct|enum|trait|module
          |object|record|protocol|impl(?:<[^>]*>)?|type(?=\ \w+(?:<.*>)?\ (?:=|struct|interface)))
        \ (?:\([^)]*\)\ |self\.)?(\w+)
        (?=[?!]?\s*(?:$|[(<:={{\[;.,]|(?:extends|implements|struct|interface|for|do)\b))
      # A function that is assigned, in JavaScript.
      | (?:export\ )?(?:const|let|var)\ (\w+)(?::[^=]+)?\ =\ (?:async\ )?(?:function\b|.*=>)
      # A method in Java or C#.
      | (?:{MODIFIER}\ )+(?:[\w<>\[\],.?]+\ ){{0,3}}(\w+)\(
      # A method in JavaScript, or a function in a shell script.
      | (?!(?:if|for|while|switch|catch|function)\b)(\w+)\([^()]*\)(?::\ [^={{]+)?\ \{{$
      | (?i:create\ (?:or\ replace\ )?(?:table|view|function)\ (?:if\ not\ exists\ )?)"?(\w+)
    )
    # A function in C or C++.
    | (?:[A-Za-z_][\w:<>]*[ *&]+){{1,4}}(?:\w+::)?(\w+)\([^;]*(?:\)|\{{|,)$""",
    re.VERBOSE,
)
CONSTANT = re.compile(
    rf"""[ \t]*(?:
        # In capitals, after any modifiers and a type.
        (?:(?:{MODIFIER}|const|constexpr|readonly)\ )*(?:[\w<>\[\],.?]+\ )?
        ([A-Z][A-Z0-9_]{{2,}})(?::[^=]+)?\ *=[^=>]
      # Declared as one, in C# or Kotlin.
      | (?:{MODIFIER}\ )*(?:const|readonly)\ \w+\ (\w+)\ =
    )
    # At the top level, any name.
    | (?:export\ )?(?:const\ |let\ |var\ )?(\w+)(?::[^=]+)?\ =\ | \#define\ (\w+)""",
    re.VERBOSE,
)
PREAMBLE = re.compile(r"\s*(?:@|#|//|/\*|\*|\[\w)")  # Decorators and comments above a definition.
HEADING = re.compile(r"#{1,6} (.+)")
UNDERLINE = re.compile(r"([=~^-])\1{3,}\s*")


@dataclass(frozen=True)
class Chunk:
    first: int  # Lines count from 1.
    text: str
    name: str = ""  # Of the definition or the section that it is part of.
    parent: str = ""  # Of the definition around that one.
    defines: tuple[str, ...] = ()


def defined_on(line: str) -> str:
    """The name that a line of code defines, if any."""
    line = line[:MAX_LINE_LENGTH].rstrip()
    found = DEFINITION.match(line) or CONSTANT.match(line)
    return found[found.lastindex or 0] if found else ""


def split(text: str, *, is_page: bool) -> list[Chunk]:
    lines = [line[:MAX_LINE_LENGTH].rstrip() for line in text.split("\n")]
    starts = [(0, "", ""), *(_sections(lines) if is_page else _definitions(lines))]
    ends = [start for start, _, _ in starts[1:]] + [len(lines)]
    chunks = []
    for (start, name, parent), end in zip(starts, ends, strict=True):
        for first in range(start, end, MAX_LINES):
            part = lines[first : min(first + MAX_LINES, end)]
            constants = (
                found[found.lastindex or 0] for found in map(CONSTANT.match, part) if found
            )
            defines = () if is_page else (*([name] if name and first == start else []), *constants)
            if any(part):
                chunks.append(Chunk(first + 1, "\n".join(part), name, parent, defines))
    return chunks


def _definitions(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    around: list[tuple[int, str]] = []
    earliest = 0
    for number, line in enumerate(lines):
        if found := DEFINITION.match(line):
            name, indent = found[found.lastindex or 0], len(line) - len(line.lstrip())
            around = [outer for outer in around if outer[0] < indent]
            start = number
            while start > earliest and PREAMBLE.match(lines[start - 1]):
                start -= 1
            yield start, name, around[-1][1] if around else ""
            around.append((indent, name))
            earliest = number + 1


def _sections(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    in_code = False
    for number, line in enumerate(lines):
        in_code ^= line.startswith("```")
        if not in_code and (found := HEADING.match(line)):
            yield number, found[1], ""
        elif not in_code and number and lines[number - 1] and UNDERLINE.fullmatch(line):
            yield number - 1, lines[number - 1], ""
