"""A card as Slack messages: nearly always one, and more only where it cannot fit."""

import re
from itertools import groupby
from typing import Any

from integrations.chat import Button, Card
from integrations.slack.mrkdwn import MAX_SECTION_LENGTH, sections
from integrations.slack.text import escape

# Slack does not publish the size at which it refuses blocks. This is its limit for Markdown.
SECTIONS_PER_MESSAGE = 12_000 // MAX_SECTION_LENGTH
MAX_MESSAGES = 5
MAX_MENTIONS = 50
MAX_BUTTONS = 5  # More choices than this become a menu.
MENU_OPTIONS = 100
MAX_MENU_VALUE_LENGTH = 150
ELEMENTS_PER_BLOCK = 25
MAX_LABEL_LENGTH = 75
# An update is refused past 4,000 bytes of `text`, not characters. The rest is left for the notes.
MAX_TEXT_BYTES = 3000

Json = dict[str, Any]


def messages(card: Card, *, key: str, footer: str = "", more_url: str = "") -> list[Json]:
    """The `text` and `blocks` of each message. The first one has the mentions and the buttons."""
    texts = sections(card.text)
    if card.mentions:
        called = " ".join(f"<@{escape(user)}>" for user in card.mentions[:MAX_MENTIONS])
        fits = texts and len(called) + len(texts[0]) < MAX_SECTION_LENGTH
        texts[:1] = [f"{called}\n{texts[0]}"] if fits else [called, *texts[:1]]
    parts = _batches(texts or ["…"], SECTIONS_PER_MESSAGE)

    rendered = []
    for number, part in enumerate(parts[:MAX_MESSAGES]):
        notes = [escape(footer)] if footer else []
        if number + 1 < len(parts):
            notes.insert(0, "Continued below." if number + 1 < MAX_MESSAGES else _cut(more_url))
        blocks: list[Json] = [{"type": "section", "text": _mrkdwn(text)} for text in part]
        if number == 0:
            rows = _batches(_elements(card.buttons), ELEMENTS_PER_BLOCK)
            blocks += [{"type": "actions", "elements": row} for row in rows]
        if notes:
            blocks.append({"type": "context", "elements": [_mrkdwn(note) for note in notes]})
        blocks[0]["block_id"] = marker(key, number)
        # `text` is what notifications and screen readers show.
        rendered.append({"text": "\n".join([_shortened(part[0]), *notes]), "blocks": blocks})
    return rendered


def marker(key: str, number: int) -> str:
    """The block id by which a message is found again. Slack has no idempotency key."""
    return f"{key}:{number}"


def _shortened(text: str) -> str:
    if len(encoded := text.encode()) <= MAX_TEXT_BYTES:
        return text
    start = encoded[:MAX_TEXT_BYTES].decode(errors="ignore")
    return re.sub(r"<[^>]*$|&\w*$", "", start) + "…"


def _cut(more_url: str) -> str:
    where = f" <{escape(more_url)}|Read all of it in Relay>." if more_url else ""
    return f"The rest is too long for Slack.{where}"


def _elements(buttons: tuple[Button, ...]) -> list[Json]:
    elements: list[Json] = []
    for action, group in groupby(buttons, lambda button: "" if button.url else button.action):
        choices = list(group)
        short_values = all(0 < len(choice.value) <= MAX_MENU_VALUE_LENGTH for choice in choices)
        if action and len(choices) > MAX_BUTTONS and short_values:
            made = [_menu(options) for options in _batches(choices, MENU_OPTIONS)]
        else:
            made = [_button(choice) for choice in choices]
        for element in made:  # Slack wants each action id to be unique in its block.
            elements.append({**element, "action_id": f"{action}#{len(elements)}"})
    return elements


def _button(button: Button) -> Json:
    optional = {
        "url": button.url,
        "value": button.value,
        "style": "" if button.style == "plain" else button.style,
    }
    given = {name: value for name, value in optional.items() if value}
    return {"type": "button", "text": _label(button.label), **given}


def _menu(choices: list[Button]) -> Json:
    options = [{"text": _label(choice.label), "value": choice.value} for choice in choices]
    return {"type": "static_select", "placeholder": _label("Choose…"), "options": options}


def _label(text: str) -> Json:
    shown = text if len(text) <= MAX_LABEL_LENGTH else text[: MAX_LABEL_LENGTH - 1] + "…"
    return {"type": "plain_text", "text": shown.strip() or "…"}


def _mrkdwn(text: str) -> Json:
    # Without `verbatim`, Slack turns a bare @channel into a real one.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _batches(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
