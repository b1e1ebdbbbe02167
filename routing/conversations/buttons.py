"""What a tap on a button does. Anyone who sees a button can tap it, so each checks who did."""

from collections.abc import Callable

from django.core.exceptions import ObjectDoesNotExist

from routing import audit
from routing.models import Message, Mode, Person

# Given the person and the button's value. What it returns or refuses with is told to the person.
Handler = Callable[[Person, str], str | None]

HANDLERS: dict[str, Handler] = {}  # Filled at start-up from the table in relay/buttons.py.
GONE = "That button no longer does anything."


class Refused(Exception):
    """The person may not do this, or not any more. The message is for them alone."""


def press(person: Person, action: str, value: str, *, outsider: bool = False) -> str:
    """Handle a tap, and return plain text for the person alone, or ""."""
    if outsider or not person.is_active:
        audit.record("button.refused", workspace=person.workspace, actor=person, subject=action)
        return "Only full members of this workspace can use Relay's buttons."
    if action not in HANDLERS:
        return GONE
    try:
        return HANDLERS[action](person, value) or ""
    except Refused as refusal:
        return str(refusal)
    except ObjectDoesNotExist:
        return GONE


def require_live(message: Message) -> None:
    """Refuse a tap that makes a request unless Relay is live, or it would only be logged."""
    if message.mode is not Mode.LIVE:
        raise Refused(f"Relay is set to {message.mode.label} here. Tap again once it is Live.")


def number(value: str) -> int:
    """A row's id from a button's value."""
    if not (value.isascii() and value.isdigit()):
        raise Refused(GONE)
    return int(value)
