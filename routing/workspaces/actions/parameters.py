"""What a request may fill in, and how it goes into a command."""

import re
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Self

from django.core.exceptions import ValidationError
from pydantic_core import SchemaError, SchemaValidator, core_schema

from integrations.operations import Value

BRANCH = "branch"  # A parameter of this name also picks the branch or tag to run on.
PYTHON = "python"
MAX_PARAMETERS = 25  # GitHub takes no more inputs.
NAME = re.compile(r"[A-Za-z]\w{0,39}", re.ASCII)
# Whatever a pattern allows, a value is one word that no shell or option parser gives a meaning.
SAFE_VALUE = re.compile(r"(?!.*\.\.)\w[\w.,:/@+-]{0,199}", re.ASCII)
SAFE_VALUE_RULE = (
    "one word of letters, digits and _ . , : / @ + - that starts with a letter or digit"
)
# Braces after these signs belong to a shell, curl, git or a Go template.
PLACEHOLDER = re.compile(rf"(?<![$%^@{{])\{{({NAME.pattern})\}}", re.ASCII)


class Parameter(Value):
    name: str
    choices: tuple[str, ...] = ()
    pattern: str = ""
    default: str = ""  # With none, Relay asks. A branch falls back on the repo's default.

    @classmethod
    def all(cls, stored: Sequence[Mapping[str, object]]) -> list[Self]:
        return [cls.model_validate(one) for one in stored]

    def accept(self, typed: str) -> str | None:
        """The value that these words stand for, if it is allowed."""
        typed = typed.strip().strip("`\"'“”‘’")
        if not SAFE_VALUE.fullmatch(typed):
            return None
        if self.choices:
            return next((one for one in self.choices if one.lower() == typed.lower()), None)
        return typed if _matcher(f"^(?:{self.pattern})$").isinstance_python(typed) else None

    def check(self) -> None:
        if not NAME.fullmatch(self.name) or self.name == PYTHON:
            raise ValidationError(f"“{self.name}” cannot be a parameter's name.")
        if bool(self.choices) == bool(self.pattern):
            raise ValidationError(f"Give {self.name} either choices or a pattern.")
        if not all(map(SAFE_VALUE.fullmatch, self.choices)):
            raise ValidationError(f"Each choice of {self.name} must be {SAFE_VALUE_RULE}.")
        try:
            _matcher(self.pattern)
            _matcher(f"^(?:{self.pattern})$")
        except SchemaError:
            raise ValidationError(
                f"The pattern of {self.name} is not a regular expression, or it uses"
                " look-around or back-references."
            ) from None
        if self.default and self.accept(self.default) != self.default:
            raise ValidationError(f"The default of {self.name} is not one of its own values.")


@lru_cache(maxsize=256)
def _matcher(pattern: str) -> SchemaValidator:
    """Pydantic's engine takes linear time, so no pattern can hang a worker."""
    return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))


def check_command(command: Sequence[str], names: Collection[str]) -> None:
    if not command:
        raise ValidationError("Enter the command to run.")
    for position, argument in enumerate(command):
        for found in PLACEHOLDER.finditer(argument):
            before = argument[: found.start()]
            if found[1] == PYTHON:
                continue
            if found[1] not in names:
                raise ValidationError(f"{found[0]} is not one of the parameters.")
            if position == 0:
                raise ValidationError("A parameter cannot choose the program.")
            word = before.rpartition(" ")[2]
            if word.startswith("-") and "=" not in word:
                raise ValidationError(
                    f"In {argument}, a parameter would choose the flag."
                    f" Write it as --flag={found[0]} or --flag {found[0]}."
                )


def fill_command(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    known = {PYTHON: sys.executable, **values}
    return [PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), part) for part in command]
