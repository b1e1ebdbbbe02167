"""Tickets and steps in Markdown, for replies and approvals alike."""

import textwrap
from collections.abc import Sequence

from integrations.chat import link, plain
from integrations.tracker import Comments, Listing, Priority, Ticket
from routing import dates
from routing.handlers.tickets.steps import (
    Create,
    Delete,
    Edit,
    Find,
    Post,
    Say,
    Step,
    TicketStep,
    same,
    writes,
)

SAMPLE_NOTE = "_This is the sample tracker. Its tickets are made up._"
FIELD_NAMES = {"assignees": "assignee", "due": "due date", "archived": "state"}
MAX_DESCRIPTION_LENGTH = 1500
MAX_COMMENT_LENGTH = 400
COMMENTS_SHOWN = 5
LISTED = 25


def name(ticket: Ticket) -> str:
    return f"{link(ticket.key, ticket.url)} “{plain(ticket.title)}”"


def line(ticket: Ticket) -> str:
    facts = [
        ticket.status.name,
        value(ticket, "assignees") if ticket.assignees else "unassigned",
        "" if ticket.priority is Priority.NONE else f"{ticket.priority} priority",
        f"due {dates.written(ticket.due)}" if ticket.due else "",
        "archived" if ticket.archived else "",
    ]
    return f"{name(ticket)}: {plain(' · '.join(filter(None, facts)))}"


def in_full(ticket: Ticket, comments: Comments) -> str:
    parts = [line(ticket)]
    if ticket.labels:
        parts.append(plain(f"Labels: {value(ticket, 'labels')}"))
    if ticket.plain_description.strip():
        parts.append(_quoted(ticket.plain_description, MAX_DESCRIPTION_LENGTH))
    if ticket.subtasks:
        parts.append(plain(f"Subtasks: {value(ticket, 'subtasks')}"))
    if shown := comments.newest[-COMMENTS_SHOWN:]:
        more = comments.cut or len(comments.newest) > len(shown)
        parts.append(f"The last {len(shown)} comments:" if more else "Comments:")
        parts += [_quoted(f"{one.author}: {one.body}", MAX_COMMENT_LENGTH) for one in shown]
    return "\n\n".join(parts)


def listing(found: Listing, tracker: str, *, noun: str = "ticket") -> str:
    count = len(found.tickets)
    if found.cut:
        heading = f"The first {count} {noun}s in {tracker}. More fit, so narrow it to see them:"
    elif count:
        heading = f"{counted(count, noun)} in {tracker}:"
    else:
        heading = f"I found no {noun} in {tracker} that fits."
    parts = [heading, bullets([line(ticket) for ticket in found.tickets])]
    if found.partial:
        parts.append(
            "This is partial: I looked only through the tickets that changed most recently."
        )
    return "\n\n".join(filter(None, parts))


def value(ticket: Ticket, field: str) -> str:
    """One field, in plain text."""
    match field:
        case "assignees":
            return ", ".join(one.name for one in ticket.assignees) or "nobody"
        case "labels":
            return ", ".join(one.name for one in ticket.labels) or "none"
        case "subtasks":
            return ", ".join(f"{one.key} “{one.title}”" for one in ticket.subtasks) or "none"
        case "due":
            return dates.written(ticket.due) if ticket.due else "none"
        case "archived":
            return "archived" if ticket.archived else "active"
        case "status":
            return ticket.status.name
        case "priority":
            return ticket.priority.capitalize()
    return f"“{ticket.title}”"


def difference(field: str, before: Ticket, after: Ticket) -> str:
    """In plain text."""
    called = FIELD_NAMES.get(field, field)
    if same(field, before, after) and field == "archived":
        return "is already archived" if after.archived else "is not archived"
    if same(field, before, after):
        return f"{called} {'are' if field == 'labels' else 'is'} already {value(after, field)}"
    return f"{called} {value(before, field)} → {value(after, field)}"


def proposed(step: Step) -> str:
    """What a step would do, in one line."""
    match step:
        case Edit():
            return f"{name(step.ticket)}: {plain(difference(step.field, step.ticket, step.after))}"
        case Delete():
            return f"Delete {_with_subtasks(step.ticket)}"
        case Post() | Say():
            return f"Comment on {name(step.ticket)}: “{plain(' '.join(step.body.split()))}”"
        case Create(draft=draft):
            facts = [
                f"Create “{draft.title}” in {draft.team.name}",
                f"for {draft.assignee.name}" if draft.assignee else "",
                "" if draft.priority is Priority.NONE else f"{draft.priority} priority",
                f"due {dates.written(draft.due)}" if draft.due else "",
                *(f"labelled {label.name}" for label in draft.labels),
            ]
            return plain(", ".join(filter(None, facts)))
        case Find():
            return plain(f"Search for “{step.text}”") if step.text else "List the tickets that fit"
    return f"Show {name(step.ticket)}"


def done(step: Step) -> str:
    match step:
        case Delete():
            return f"Deleted {_with_subtasks(step.ticket)}"
        case Post():
            return proposed(step).replace("Comment", "Commented", 1)
    return proposed(step)


def details(steps: Sequence[Step]) -> str:
    """All that an approver agrees to, including the text of each new ticket."""
    texts = [
        f"“{plain(step.draft.title)}” would say:\n\n{_as_quote(step.draft.description)}"
        for step in steps
        if isinstance(step, Create)
    ]
    return "\n\n".join([bullets([proposed(step) for step in steps]), *texts])


def title(steps: Sequence[Step], tracker: str) -> str:
    changes = [step for step in steps if writes(step)]
    if not changes:
        return f"Read from {tracker}"
    kinds = {type(step) for step in changes}
    keys = {step.ticket.key for step in changes if isinstance(step, TicketStep)}
    if Create in kinds:
        created = sum(isinstance(step, Create) for step in changes)
        rest = " and more" if len(kinds) > 1 else ""
        return f"Create {counted(created, 'ticket')}{rest} in {tracker}"
    verb = "Change" if Delete not in kinds else "Delete" if len(kinds) == 1 else "Change and delete"
    return f"{verb} {keys.pop() if len(keys) == 1 else counted(len(keys), 'ticket')} in {tracker}"


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {' '.join(one.splitlines())}" for one in lines)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _with_subtasks(ticket: Ticket) -> str:
    if not ticket.subtasks:
        return name(ticket)
    count = counted(len(ticket.subtasks), "subtask")
    return f"{name(ticket)}, with its {count}: {plain(value(ticket, 'subtasks'))}"


def _quoted(text: str, longest: int) -> str:
    return _as_quote(plain(text[:longest].strip()) + ("…" if len(text) > longest else ""))


def _as_quote(markdown: str) -> str:
    return textwrap.indent(markdown, "> ", lambda _: True)
