r"""Reads the patterns and examples, and expands them into labelled text (see markup.py).

## close_it            A rule. Each line under it is one way to say it.
3x (close|shut) {one}  Three times as likely. (a|b|) is a choice; {one} is a rule or a name.
{change@it}            The rule, with its tickets called "it" (or @reference, @number).
!{change}              Its words, with no labels but those of tickets. !!{change} keeps none.
\( \) \n               Brackets and a new line, as they stand.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from routing.understand.training.markup import unlabelled

FOLDER = Path(__file__).parent
HELD_OUT = 12  # One example in so many is never trained on. Those calibrate the confidences.

_TOKEN = re.compile(r"!*\{[\w@.]+\}|\\[()n]|[(|)]|[^(){}|!\\]+|.")
_ESCAPES = {r"\(": "(", r"\)": ")", r"\n": "\n"}
_TICKET_RULES = ("ticket", "tickets")

# Text, a {rule}, or a choice between sequences.
Pattern = list["str | tuple[Pattern, ...]"]


def is_held_out(line: str) -> bool:
    return zlib.crc32(line.encode()) % HELD_OUT == 0


def lines_of(path: Path) -> Iterator[tuple[str, str]]:
    """Each line, with the rule that it is under."""
    rule = ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("## "):
            rule = line[3:]
        elif line and not line.startswith("# "):
            yield rule, line


def load(*, held_out: bool = False) -> dict[str, list[Pattern]]:
    rules: dict[str, list[Pattern]] = defaultdict(list)
    for path in sorted([*FOLDER.glob("patterns/*.txt"), *FOLDER.glob("examples/*.txt")]):
        for rule, line in lines_of(path):
            if path.parent.name == "patterns" or is_held_out(line) == held_out:
                times = re.match(r"(\d+)x ", line)
                pattern = _parse(line[times.end() :] if times else line)
                rules[rule] += [pattern] * (int(times[1]) if times else 1)
    return dict(rules)


def _parse(line: str) -> Pattern:
    open_choices: list[list[Pattern]] = [[[]]]
    for token in _TOKEN.findall(line):
        if token == "(":
            open_choices.append([[]])
        elif token == "|":
            open_choices[-1].append([])
        elif token == ")" and len(open_choices) > 1:
            choice = tuple(open_choices.pop())
            open_choices[-1][-1].append(choice)
        elif token in "){}":
            raise ValueError(f"A stray {token} in {line!r}")
        else:
            open_choices[-1][-1].append(_ESCAPES.get(token, token))
    if len(open_choices) > 1 or len(open_choices[0]) > 1:
        raise ValueError(f"The brackets do not match in {line!r}")
    return open_choices[0][0]


class Expander:
    def __init__(
        self, rules: dict[str, list[Pattern]], random: Random, name: Callable[[str], str]
    ) -> None:
        self._rules, self._random, self._name = rules, random, name

    def expand(self, rule: str, tickets_as: str = "") -> str:
        if tickets_as and rule in _TICKET_RULES:
            return self.expand(f"{rule}.{tickets_as}")
        if rule not in self._rules:
            return self._name(rule)
        return self._sequence(self._random.choice(self._rules[rule]), tickets_as)

    def _sequence(self, pattern: Pattern, tickets_as: str) -> str:
        text = ""
        for item in pattern:
            if isinstance(item, tuple):
                text += self._sequence(self._random.choice(item), tickets_as)
            elif item.endswith("}"):
                rule, _, called = item.strip("!{}").partition("@")
                said = self.expand(rule, called or tickets_as)
                muted = item.startswith("!")
                text += unlabelled(said, keep_tickets=item[1] != "!") if muted else said
            else:
                text += item
        return text
