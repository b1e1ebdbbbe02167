"""Amounts and values, as the log and the Workflow page write them."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from django import template
from django.utils.html import format_html

from relay.templatetags.console import icon
from routing.reports.listing import Row

register = template.Library()

UNITS = (("d", 86400, 2), ("h", 3600, 1), ("min", 60, 1), ("s", 1, 1))


@register.filter
def duration(span: timedelta) -> str:
    seconds = max(span.total_seconds(), 0)  # Slack's clock can be ahead of ours.
    for unit, size, minimum in UNITS:
        if seconds >= size * minimum:
            return f"{round(seconds / size, 1):g} {unit}"
    return f"{seconds * 1000:.0f} ms"


@register.filter
def dollars(amount: Decimal | float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


@register.filter
def fraction(value: float) -> str:
    """Two decimals, cut and not rounded: 0.597 must not look as if it met a threshold of 0.60."""
    return f"{int(value * 100 + 1e-9) / 100:.2f}"


@register.filter
def threshold(value: float) -> str:
    """Every digit that was set, and at least two."""
    return f"{value:.2f}" if round(value, 2) == value else f"{Decimal(str(value)):f}"


@register.filter
def in_words(value: Any) -> str:
    """A stored value, however nested, with none of JSON's punctuation."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value in (None, "", [], {}):
        return "none"
    if isinstance(value, dict):
        return ", ".join(
            f"{name.replace('_', ' ')}: {in_words(part)}" for name, part in value.items() if part
        )
    if isinstance(value, list):
        between = "; " if any(isinstance(part, dict) for part in value) else ", "
        return between.join(map(in_words, value))
    return str(value)


@register.simple_tag
def words(row: Row) -> str:
    if row["text"].strip():
        return row["text"]
    if row["private"] and not row["erased"]:
        return format_html('<i class="muted">{} Private message</i>', icon("lock"))
    return format_html('<i class="muted">{}</i>', "Text erased" if row["erased"] else "No text")
