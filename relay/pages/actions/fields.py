"""Form fields for lists that people type as text."""

import re
import shlex
from typing import Any

from django import forms

CURLY_QUOTES = str.maketrans("“”‘’", "\"\"''")
QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", re.DOTALL)
NEEDS_A_SHELL = re.compile(r"[|&;<>`$\n]|\A\w+=")


class SplitField(forms.CharField):
    """Checked as text, then split into a list."""

    def split(self, text: str) -> list[str]:
        raise NotImplementedError

    def clean(self, value: Any) -> list[str]:
        return self.split(super().clean(value))


class ListField(SplitField):
    """Items parted by commas, semicolons or lines."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list | tuple) else value

    def split(self, text: str) -> list[str]:
        items = re.split(r"[,;|\n]", text)
        return list(dict.fromkeys(filter(None, (item.strip(" \r\t\"'“”‘’") for item in items))))


class CommandField(SplitField):
    """An argument list, quoted as in a shell."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        plain = re.compile(r"[\w{}@%+=:,./-]+")
        return " ".join(part if plain.fullmatch(part) else shlex.quote(part) for part in value)

    def split(self, text: str) -> list[str]:
        if not {"'", '"'} & set(text):
            text = text.translate(CURLY_QUOTES)
        try:
            command = shlex.split(text)
        except ValueError:
            raise forms.ValidationError("A quote is not closed.") from None
        if found := NEEDS_A_SHELL.search(QUOTED.sub("''", text)):
            raise forms.ValidationError(
                f"There is no shell to read {found[0]!r}. Put the steps in a script,"
                " or write: sh -c 'first && second'"
            )
        return command


class SecretArea(forms.Textarea):
    """Takes several lines, such as a key, and like a password box never shows them again."""

    def format_value(self, value: Any) -> None:
        return None


def show_errors(form: forms.BaseForm, error: forms.ValidationError) -> None:
    """Put each of a service's complaints by its field, or at the top if the form has none."""
    for name, problems in error.message_dict.items():
        for problem in problems:
            form.add_error(name if name in form.fields else None, problem)
