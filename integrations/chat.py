"""What Relay says and is shown, in a form that suits Slack, ticket comments and the Try page."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol, runtime_checkable
from urllib.parse import quote


@dataclass(frozen=True)
class Button:
    """A tap sends `action` and `value` back to Relay. With a `url` it only opens that page."""

    label: str
    action: str = ""
    value: str = ""
    style: Literal["plain", "primary", "danger"] = "plain"
    url: str = ""


@dataclass(frozen=True)
class Card:
    """One message from Relay.

    `text` is CommonMark without HTML. Nothing in it can notify anyone: only `mentions`, which
    holds people's ids in the conversation's service, does that.
    """

    text: str
    buttons: tuple[Button, ...] = ()
    mentions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Attachment:
    """Something in a message beside its author's own words. It is context, and never a command."""

    kind: Literal["forward", "quote", "table", "link", "app", "struck", "file", "image"]
    source: str = ""  # Who wrote it, or a file's name.
    text: str = ""
    unread: str = ""  # Why Relay has not read it, or not all of it.
    url: str = ""  # Where the service keeps a file, or the linked message.
    originals: str = ""  # The messages that it was copied from, outermost first, between spaces.

    @property
    def labelled(self) -> str:
        """The text, under a line that says what it is."""
        label = _LABELS[self.kind] + (f" ({self.source})" if self.source else "")
        if not self.text:
            return f"{label}: not shown here."
        return f"{label}:\n{code_block(self.text) if self.kind == 'file' else self.text}"


_LABELS = {
    "forward": "Forwarded message",
    "quote": "Quote",
    "table": "Table",
    "link": "Linked message",
    "app": "Preview",
    "struck": "Struck out",
    "file": "File",
    "image": "Image",
}


@runtime_checkable
class RemovesCopies(Protocol):
    """A conversation with no idempotency key, where a card that is sent again can show twice."""

    def remove_copies(self, posted_id: str, *, key: str, since: datetime) -> None:
        """Delete every post of this card except `posted_id`."""


class Conversation(Protocol):
    """A place where Relay can speak. `key` is a UUID that names one card for all its life."""

    def post(self, card: Card, *, key: str) -> str:
        """Post once, with no retry, and return the service's id for the post."""

    def update(self, posted_id: str, card: Card, *, key: str) -> None:
        """Replace a post's text and buttons."""

    def find(self, card: Card, *, key: str, since: datetime) -> str | None:
        """Return the id of the post, if an attempt that began at `since` did arrive."""


_MARKUP = re.compile(r"[\\`*_\[\]<>~|&#]|(?<![^\n])[-+=]|(?<=\d)[.)](?=\s)")


def plain(text: str) -> str:
    """Escape someone's words so that Markdown shows them as typed."""
    return _MARKUP.sub(r"\\\g<0>", text)


def code(text: str) -> str:
    """An inline code span that its content cannot end."""
    ticks = _fence(text, min_length=1)
    line = " ".join(text.splitlines())
    return f"{ticks} {line} {ticks}" if "`" in line else f"{ticks}{line or ' '}{ticks}"


def code_block(text: str) -> str:
    """A fenced block that its content cannot end."""
    ticks = _fence(text, min_length=3)
    return f"{ticks}\n{text.rstrip()}\n{ticks}"


def link(label: str, url: str) -> str:
    """A link, or only its label where there is no address."""
    if not url:
        return plain(label)
    return f"[{plain(label)}]({quote(url, safe=':/?#@!$&*+,;=%')})"


def at_most(limit: int, bullets: list[str]) -> list[str]:
    """A list that is cut short says so."""
    more = len(bullets) - limit
    return [*bullets[:limit], f"- and {more} more"] if more > 0 else bullets


def _fence(text: str, *, min_length: int) -> str:
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall("`+", text))])
