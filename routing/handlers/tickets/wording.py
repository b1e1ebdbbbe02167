"""Tickets and steps in words, for replies and cards alike."""

from collections.abc import Sequence
from datetime import date

from integrations import operations as op
from integrations.chat import link, plain
from integrations.plain_text import as_text
from integrations.ticket_fields import BY_ATTRIBUTE, FIELDS
from integrations.tracker import (
    RELATIONS,
    Comments,
    Draft,
    Named,
    Priority,
    Subtask,
    Ticket,
    TicketRef,
    identities,
    items,
    same,
)
from routing import dates
from routing.handlers.tickets.markup import as_quote
from routing.handlers.tickets.steps import NEW, Create, Delete, Edit, Find, Post, PostInReply, Step

SAMPLE_NOTE = "_This is the sample tracker. Its tickets are made up._"
MAX_DESCRIPTION_LENGTH = 1500
MAX_COMMENT_LENGTH = 400
MAX_COMMENTS = 5
MAX_EXCERPT_LENGTH = 200
NAMES = {"labels": "labels", "links": "links", "archived": "state", "subtasks": "subtasks"}
IN_A_LINE = ("title", "description", "status", "assignees", "priority", "due", "archived")


def name(ticket: Ticket) -> str:
    key = "The new ticket" if ticket.id.startswith(NEW) else ticket.key
    return f"{link(key, ticket.url)} “{plain(ticket.title)}”"


def line(ticket: Ticket) -> str:
    facts = [
        ticket.status.name,
        value(ticket, "assignees") if ticket.assignees else "unassigned",
        "" if ticket.priority is Priority.NONE else f"{ticket.priority} priority",
        f"due {dates.written(ticket.due)}" if ticket.due else "",
        "" if ticket.estimate is None else counted(ticket.estimate, "point"),
        "archived" if ticket.archived else "",
    ]
    return f"{name(ticket)}: {plain(' · '.join(filter(None, facts)))}"


def further_fields(ticket: Ticket) -> list[str]:
    """In plain text, each field that is set and that `line` leaves out."""
    names = [one for one in (*BY_ATTRIBUTE, "subtasks") if one not in (*IN_A_LINE, "estimate")]
    return [
        f"{called(one).capitalize()}: {value(ticket, one, titles=True)}"
        for one in names
        if items(getattr(ticket, one))
    ]


def with_every_field(ticket: Ticket) -> str:
    """One line, for a model to read."""
    moments = {name: getattr(ticket, name) for name in ("created", "updated", "closed")}
    times = [f"{name.capitalize()}: {moment:%F}" for name, moment in moments.items() if moment]
    return " · ".join([line(ticket), *map(plain, further_fields(ticket)), *times])


def in_full(ticket: Ticket, comments: Comments) -> str:
    parts = [line(ticket), plain(" · ".join(further_fields(ticket)))]
    if ticket.plain_description.strip():
        parts.append(_quoted(ticket.plain_description, MAX_DESCRIPTION_LENGTH))
    if shown := comments.newest[-MAX_COMMENTS:]:
        more = comments.cut or len(comments.newest) > len(shown)
        parts.append(f"The last {len(shown)} comments:" if more else "Comments:")
        parts += [_quoted(f"{one.author}: {one.body}", MAX_COMMENT_LENGTH) for one in shown]
    return "\n\n".join(parts)


def called(attribute: str) -> str:
    return NAMES.get(attribute) or BY_ATTRIBUTE[attribute].label


def entry(held: object, *, titles: bool = False) -> str:
    """One value of a field, in plain text."""
    match held:
        case Named():
            return held.name
        case TicketRef() if held.id.startswith(NEW):
            return f"“{held.title}”"
        case TicketRef() | Subtask():
            return f"{held.key} “{held.title}”" if titles and held.title else held.key
        case Priority():
            return held.capitalize()
        case date():
            return dates.written(held)
        case float():
            return f"{held:g}"
    return str(held)


def value(ticket: Ticket | Draft, attribute: str, *, titles: bool = False) -> str:
    """One field, in plain text."""
    held = getattr(ticket, attribute)
    if attribute == "archived":
        return "archived" if held else "active"
    if attribute == "description" and held:
        text = " ".join(ticket.plain_description.split())
        return f"“{text[:MAX_EXCERPT_LENGTH]}{'…' * (len(text) > MAX_EXCERPT_LENGTH)}”"
    if attribute == "title":
        return f"“{held}”"
    nothing = {"assignees": "nobody", "priority": "None"}.get(attribute, "none")
    titles = titles or attribute == "subtasks"
    return ", ".join(entry(one, titles=titles) for one in items(held)) or nothing


def for_scripts(held: object, *, is_markdown: bool = False) -> str:
    """A value as `relay route` prints it."""
    match held:
        case bool():
            return "yes" if held else "no"
        case tuple():
            return ", ".join(map(for_scripts, held))
        case TicketRef():
            return held.key
        case Priority() | date():
            return str(held)
        case str() if is_markdown:
            return as_text(held)
    return "" if held is None else entry(held)


def difference(attribute: str, before: Ticket, after: Ticket) -> str:
    """In plain text."""
    noun, new = called(attribute), value(after, attribute, titles=True)
    if same(attribute, before, after):
        if attribute == "archived":
            return "is already archived" if after.archived else "is not archived"
        if attribute in RELATIONS and items(getattr(after, attribute)):
            return f"already {noun} {new}"
        return f"{noun} {'are' if attribute in NAMES else 'is'} already {new}"
    if attribute in RELATIONS:
        old, now = (items(getattr(one, attribute)) for one in (before, after))
        changes = (("now", now, old), ("no longer", old, now))
        return "; ".join(
            f"{word} {noun} {entry(one, titles=True)}"
            for word, ours, theirs in changes
            for one in ours
            if one.id not in identities(theirs)
        )
    old_text = before.description.strip()
    if attribute == "description" and old_text and after.description.startswith(old_text):
        added = after.replace(description=after.description.removeprefix(old_text))
        return f"description gains {value(added, attribute)}"
    return f"{noun} {value(before, attribute)} → {new}"


def proposed(step: Step) -> str:
    """What a step would do, in one line."""
    match step:
        case Edit():
            changes = "; ".join(difference(one, step.ticket, step.after) for one in step.fields)
            return f"{name(step.ticket)}: {plain(changes)}"
        case Delete():
            return f"Delete {_with_subtasks(step.ticket)}"
        case Post(is_markdown=True):
            return f"Comment on {name(step.ticket)} with this report"
        case Post() | PostInReply():
            return f"Comment on {name(step.ticket)}: “{plain(' '.join(step.body.split()))}”"
        case Create(draft=draft):
            facts = [
                f"{called(one)} {value(draft, one)}"
                for one in BY_ATTRIBUTE
                if one not in ("title", "description", "team") and items(getattr(draft, one, None))
            ]
            return plain(", ".join([f"Create “{draft.title}” in {draft.team.name}", *facts]))
        case Find():
            return plain(f"Search for “{step.text}”") if step.text else "List the tickets that fit"
    return f"Show {name(step.ticket)}"


def done(step: Step) -> str:
    match step:
        case Delete():
            return f"Deleted {_with_subtasks(step.ticket)}"
        case Post():
            return proposed(step).replace("Comment", "Commented", 1)
        case Edit() if step.after.key != step.ticket.key:
            return f"{proposed(step)}. It is now {link(step.after.key, step.after.url)}"
    return proposed(step)


def created(ticket: Ticket, unmet: Sequence[str]) -> str:
    facts = "".join(f" · {plain(one)}" for one in further_fields(ticket))
    refused = f". **Not set:** {', '.join(map(called, unmet))}" if unmet else ""
    return f"Created {line(ticket)}{facts}{refused}"


def asked_for(operation: op.Operation, *, key: str = "") -> str:
    """An operation in the author's own values, before they have been matched. Plain text."""
    match operation:
        case op.UndoChanges():
            return "Undo"
        case op.CreateTicket():
            title = f"“{operation.title}”" if operation.title else "a ticket"
            return ", ".join([f"Create {title}", *map(change_asked_for, operation.changes)])
    tickets = key or _selection(operation.tickets)
    match operation:
        case op.ChangeTicket():
            subject = tickets if "://" in tickets else tickets[:1].upper() + tickets[1:]
            return f"{subject}: {change_asked_for(operation.change)}"
        case op.Comment():
            return f"Comment on {tickets}" + (f": “{operation.body}”" if operation.body else "")
        case op.DeleteTicket():
            return f"Delete {tickets}"
    return f"Show {tickets}"


def change_asked_for(change: op.FieldChange) -> str:
    if change.field == "archived":
        return "archive" if change.mode == "set" else "restore"
    noun = FIELDS[change.field].label if change.field in FIELDS else change.field
    said = change.value if isinstance(change.value, str) else _selection(change.value)
    if change.mode == "set":
        return f"{noun} → {said}" if said else f"change the {noun}"
    if change.mode in ("raise", "lower"):
        ways = ("postpone", "bring forward") if change.field == "due" else ("raise", "lower")
        return f"{ways[change.mode == 'lower']} the {noun}" + (f" by {said}" if said else "")
    return f"{change.mode} {noun} {said}".strip()


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {' '.join(one.splitlines())}" for one in lines)


def counted(count: float, noun: str) -> str:
    return f"{count:,g} {noun}{'' if count == 1 else 's'}"


def _condition(one: op.Condition) -> str:
    field = FIELDS[one.field].label if one.field in FIELDS else one.field
    if one.test == "empty":
        return f"{'any' if one.negated else 'no'} {field}"
    test = [one.test.replace("_", " ")] * (one.test != "is")
    return " ".join(["not"] * one.negated + [field, *test, *one.values])


def _selection(wanted: op.Selection) -> str:
    conditions = ", ".join(map(_condition, wanted.conditions))
    parts = [
        *wanted.keys,
        *["the new ticket"] * bool(wanted.new),
        *[f"“{wanted.description}”"] * bool(wanted.description),
        *[f"tickets ({conditions})"] * bool(conditions),
    ]
    return ", ".join(parts) or "the ticket"


def _with_subtasks(ticket: Ticket) -> str:
    if not ticket.subtasks:
        return name(ticket)
    count = counted(len(ticket.subtasks), "subtask")
    return f"{name(ticket)}, with its {count}: {plain(value(ticket, 'subtasks'))}"


def _quoted(text: str, longest: int) -> str:
    return as_quote(plain(text[:longest].strip()) + ("…" if len(text) > longest else ""))
