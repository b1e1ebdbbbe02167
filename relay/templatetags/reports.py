"""Amounts and rows, as the log and the Workflow page write them."""

from datetime import timedelta
from decimal import Decimal
from html import escape
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from relay.templatetags.console import icon, timestamp, tone
from routing.models import Decision, Mode
from routing.reports.listing import Row

register = template.Library()

UNITS = (("d", 86400, 2), ("h", 3600, 1), ("min", 60, 1), ("s", 1, 1))
NO_REQUEST = {
    Decision.Kind.CONTROL: "A word such as help, stop or undo",
    Decision.Kind.REFUSAL: "Relay did not read it",
    Decision.Kind.ASIDE: "It asked for nothing",
}
_PLAIN = ("id", "author_name", "channel_name", "intent", "route", "rule", "guard", "outcome")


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
    """Every digit that was set, and at minimum two."""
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
def words(row: Row) -> SafeString:
    if row["text"].strip():
        return mark_safe(escape(row["text"]))
    if row["private"] and not row["erased"]:
        return format_html('<i class="muted">{} Private message</i>', icon("lock"))
    return format_html('<i class="muted">{}</i>', "Text erased" if row["erased"] else "No text")


@register.simple_tag
def decision_rows(rows: list[Row], log_url: str) -> SafeString:
    """The log's table body. As a template, it would take longer than all the page's queries."""
    return mark_safe("".join(_decision_row(row, escape(log_url)) for row in rows))


def _decision_row(row: Row, log_url: str) -> str:
    text = {name: escape(str(row[name])) for name in _PLAIN}
    held = "" if row["mode"] == Mode.LIVE else Mode(row["mode"]).label
    is_request = row["kind"] == Decision.Kind.REQUEST
    rule = f"Rule {text['rule']}" if is_request else NO_REQUEST[row["kind"]]
    sure = f"{fraction(row['confidence'])}<p>{text['intent']}</p>" if is_request else ""
    why = " · ".join(filter(None, [rule, text["guard"], held]))
    who = " · ".join(filter(None, [text["author_name"], text["channel_name"]]))
    return f"""
      <tr>
        <td class="said">
          <a class="clip" href="{log_url}{text["id"]}/">{words(row)}</a>
          <p class="clip">{timestamp(row["created_at"])} · {who}</p>
        </td>
        <td class="decided">
          <span class="badge route">{text["route"] if is_request else row["kind"]}</span>
          <span class="badge {tone(row["outcome"])}">{text["outcome"]}</span>
          <p>{why}</p>
        </td>
        <td class="number">{sure}</td>
      </tr>"""
