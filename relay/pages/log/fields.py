"""Form fields for numbers and dates as people type them."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

_FRACTION = re.compile(r"\+?(\d{1,20}(?:[.,]\d{0,20})?|[.,]\d{1,20}) ?(%|percent)?", re.IGNORECASE)


class FractionField(forms.Field):
    """A number from 0 to 1: "0.7", "0,7" or "70%"."""

    widget = forms.TextInput(attrs={"inputmode": "decimal", "autocomplete": "off"})
    ADVICE = "Give a number from 0 to 1, such as 0.7 or 70%."
    default_error_messages = {"required": ADVICE}

    def to_python(self, value: Any) -> float | None:
        if not (text := unicodedata.normalize("NFKC", str(value or "")).strip()):
            return None
        if not (found := _FRACTION.fullmatch(text)):
            raise forms.ValidationError(self.ADVICE)
        number = Decimal(found[1].replace(",", ".")) / (100 if found[2] else 1)
        if number > 1:
            hint = f" Did you mean {text}%?" if not found[2] and 2 <= number <= 100 else ""
            raise forms.ValidationError(f"{text} is more than 1. {self.ADVICE}{hint}")
        return float(number)


class DayField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"})
    # No 01/02/2027: it is two different days.
    input_formats = (
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y"),
        *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%b %d, %Y", "%B %d %Y", "%B %d, %Y"),
    )
    default_error_messages = {"invalid": "Write the year, month and day, such as 2027-01-31."}

    def validate(self, value: Any) -> None:
        if value and not 1970 <= value.year < 9999:
            raise forms.ValidationError(self.error_messages["invalid"])


class QuickSelect(forms.Select):
    """Django renders a template for each option, which would be most of the log's load time."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            ((key, " selected" if key == value else "", label) for key, label in self.choices),
        )
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs), options)


class PickField(forms.ChoiceField):
    """One of the choices, by its value or its label, in any letter case."""

    widget = QuickSelect
    default_error_messages = {"invalid_choice": "There is no “%(value)s”."}

    def offer(self, labels: dict[str, str]) -> None:
        self.labels = labels
        self.choices = [("", "Any"), *labels.items()]

    def to_python(self, value: Any) -> str:
        text = str(value or "").strip()
        if not text or text in self.labels:
            return text
        wanted = _folded(text)
        fitting = [
            key
            for key, label in self.labels.items()
            if wanted in map(_folded, (key, label, label.partition(" (")[0]))
        ]
        if len(fitting) > 1:
            raise forms.ValidationError(f"More than one is called “{text}”. Pick it from the list.")
        return fitting[0] if fitting else text

    def prepare_value(self, value: Any) -> Any:
        try:
            return self.to_python(value)
        except forms.ValidationError:
            return value


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.casefold().lstrip("#@"))
