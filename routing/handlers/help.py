"""What Relay can do in this workspace, from what is really set up in it."""

from collections.abc import Sequence

from integrations.chat import code, plain
from integrations.ticket_fields import FIELDS, ValueType
from routing.models import Message, SavedAction
from routing.services import registry

MAX_NAMES = 30


def describe(message: Message) -> str:
    abilities = {
        "repos": _code(message),
        "trackers": _tickets(message),
        "saved actions": _actions(message),
    }
    lines = [f"- {line}" for lines in abilities.values() for line in lines]
    parts = ["Here is what I can do:\n" + "\n".join(lines)] if lines else []
    if missing := [name for name, lines in abilities.items() if not lines]:
        parts.append(
            f"I have no {' or '.join(missing)} for you yet. An admin adds them in Settings."
        )
    if registry.get(message.thread.channel.source).has_threads:
        parts.append(
            "Once I have replied in a thread you need not mention me there, and `Relay, stop` makes"
            " me leave it. Send me `login` in a direct message to sign in to the console."
        )
    return "\n\n".join(parts)


def _code(message: Message) -> list[str]:
    names = list(message.workspace.repos.order_by("name").values_list("name", flat=True))
    if not names:
        return []
    return [
        f"**Answer questions** about {_listed([code(name) for name in names])}:"
        f" “what changed in {plain(names[0])} this week?”",
        f"**Plan a code change**, for approval: “fix the login timeout in {plain(names[0])}”",
    ]


def _tickets(message: Message) -> list[str]:
    trackers = registry.trackers()
    connections = message.workspace.connections.filter(service__in=trackers)
    usable = connections.filter(owner=None) | connections.filter(owner=message.author)
    names = sorted({trackers[connection.service].name_in_prose for connection in usable})
    if not names:
        return []
    return [
        f"**Find, count and file tickets** in {_listed(names)}: “my open bugs this sprint”,"
        " “who has the most on their plate?”, “file a ticket for this”",
        "**Change tickets**, named by id or in your own words: comment, archive, delete, or set"
        f" {', '.join(row.label for row in FIELDS.values() if row.type is not ValueType.FLAG)}",
    ]


def _actions(message: Message) -> list[str]:
    actions = message.workspace.actions.order_by("name").prefetch_related("people", "channels")
    allowed = [
        action for action in actions if action.allows(message.author, message.thread.channel)
    ]
    if not allowed:
        return []
    names = _listed([_action(action) for action in allowed])
    return [f"**Run a saved action**, as in “run {plain(allowed[0].name)}”: {names}"]


def _action(action: SavedAction) -> str:
    return code(action.name) + (" (needs approval)" if action.waits_for_approval else "")


def _listed(names: Sequence[str]) -> str:
    if len(names) > MAX_NAMES:
        names = [*names[:MAX_NAMES], f"{len(names) - MAX_NAMES} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
