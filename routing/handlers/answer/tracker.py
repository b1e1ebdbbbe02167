"""Questions that the tracker answers, beyond a plain list: named tickets and their relations."""

import re
from contextlib import suppress
from functools import partial

from django.db.models import Q

from integrations.chat import plain
from integrations.errors import ServiceError
from integrations.operations import Condition, ListTickets, Selection
from integrations.tracker import TICKET_KEY, TicketRef
from routing.handlers.answer import history, status
from routing.handlers.answer.asked import Asked, from_tracker, joined
from routing.handlers.codebase import tickets
from routing.handlers.tickets import reading, wording
from routing.models import Repo
from routing.understand.types import QuestionKind

TICKET_WORDS = r"tickets?|issues?|tasks?|bugs?|work\w*"
LIST_WORDS = r"open|board|tracker|linear|clickup|todos?|outstanding"
FIELDS = r"priority|status|assignee|owner|labels?|estimate|due|date|title|description|cycle|project"
CHANGING = r"chang\w+|set|moved?|(?:re|un)?assigned|raised|lowered|bumped|updated|edited|removed"
NO_HISTORY = "I can't read a ticket's history, so I know only of the changes that I made myself."
# A ticket's field, the words that ask for the tickets in it, and how to say that it has any.
RELATIONS = {
    "blocks": (
        r"(?:does|is) \S+ block(?:ing)?|(?:blocked|waiting) (?:by|on) (?:it|this)",
        "blocks",
    ),
    "blocked_by": (r"blocked (?:by|on)|blockers?|blocking|blocks|depends? on", "is blocked by"),
    "parent": (r"(?:the|its|\S+'s) (?:parent|epic)(?= of| ticket|\W*$)", "is part of"),
}


def is_plain_list(asked: Asked) -> bool:
    """Not one ticket's blockers, nor every ticket in place of those that the reader missed."""
    if asked.context.request.operations == (ListTickets(),):
        return not asked.unused(f"{TICKET_WORDS}|{LIST_WORDS}")
    return not _blockers_listed(asked)


def _blockers_listed(asked: Asked) -> bool:
    match asked.context.request.operations:
        case [ListTickets(tickets=Selection(conditions=[Condition(field="blocks") as only]))]:
            # One that is only described has to be looked for, as a list does.
            return len(only.values) == 1 and " " not in only.values[0] and not only.negated
    return False


def is_meant(asked: Asked) -> bool:
    """False where nothing but the model's guess says that the question is about tickets."""
    if asked.says(TICKET_WORDS) or TICKET_KEY.search(asked.text):
        return True
    if asked.earlier and asked.earlier[0].request.question_kind is not QuestionKind.TICKETS:
        return False
    return any(one != ListTickets() for one in asked.context.request.operations)


def is_about_a_change(asked: Asked) -> bool:
    """As in "who changed the priority?", which is no question about commits."""
    if not asked.says(rf"(?:who|when|why)\b.*\b(?:{CHANGING})"):
        return False
    has_ticket = asked.context.thread.ticket or TICKET_KEY.search(asked.text)
    if asked.kind is QuestionKind.TICKETS:
        fits = asked.says(FIELDS) or bool(has_ticket and is_meant(asked))
    else:
        fits = asked.says(FIELDS) and bool(has_ticket)
    return fits and not asked.unused(f"{FIELDS}|{CHANGING}|{TICKET_WORDS}")


def only_says_waiting(asked: Asked) -> bool:
    """With no ticket named, "what are we waiting on?" is more likely about cards."""
    operations = asked.context.request.operations
    return (
        asked.says(r"a?wait\w*|pending")
        and (operations in ((), (ListTickets(),)) or _blockers_listed(asked))
        and not (asked.points_back or asked.says(TICKET_WORDS) or TICKET_KEY.search(asked.text))
        and not asked.unused(status.APPROVAL_WORDS)
    )


def named_tickets(asked: Asked) -> str:
    """The state of the tickets that the question names, and the commits that mention them."""
    context, text = asked.context, asked.context.text
    about_a_change = is_about_a_change(asked)
    about_tickets = about_a_change or asked.kind is QuestionKind.TICKETS
    relation = relation_in(asked) if about_tickets else ""
    points_at_one = asked.points_back or asked.says("(?:the|this|that) (?:ticket|issue)")
    if (
        about_tickets
        and (points_at_one or relation or about_a_change)
        and not TICKET_KEY.search(text)
    ):
        text += f" {context.match.ticket or context.thread.ticket}"
    if relation and (related := from_tracker(partial(_related, asked, text, relation))):
        return related
    found = from_tracker(partial(tickets.named, context, text))
    keys = list(dict.fromkeys(key.upper() for key in TICKET_KEY.findall(text[-2000:])))[:3]
    missing = ", ".join(
        key
        for key in (keys if about_tickets else ())  # Elsewhere "UTF-8" looks like a key too.
        # Beside a ticket that was found, only an id with its prefix is surely one too.
        if not found or (key[: key.index("-") + 1] in found and not re.search(rf"{key}\b", found))
    )
    not_found = f"I can't find {plain(missing)} in any tracker that I may use." if missing else ""
    if not found:
        return not_found
    if about_a_change:
        done = status.done(context, Q(ticket__in=keys), heading="What I changed")
        return joined([NO_HISTORY, done, found, not_found])

    def commits(repo: Repo) -> str:
        with suppress(ServiceError):  # An empty repo is no news to someone asking about a ticket.
            return joined(history.mentioning(repo, key) for key in keys)
        return ""

    return joined([found, not_found, *map(commits, asked.repos)])


def relation_in(asked: Asked) -> str:
    """The field that holds the tickets asked about, as in "who owns the one it's blocked on?"."""
    if _blockers_listed(asked):
        return "blocked_by"
    return next((field for field, (cue, _) in RELATIONS.items() if asked.says(cue)), "")


def _related(asked: Asked, text: str, field: str) -> str:
    if len(found := reading.named(asked.context, text)) != 1:
        return ""
    [(reader, ticket)] = found
    held, verb = getattr(ticket, field), RELATIONS[field][1]
    keys = [one.key for one in ([held] if isinstance(held, TicketRef) else held or ())]
    heading = f"{plain(ticket.key)} {verb} {plain(', '.join(keys))}."
    if not keys:
        heading = f"The tracker has no ticket that {plain(ticket.key)} {verb}."
        said = " ".join(comment.body for comment in reader.comments(ticket).newest)
        keys = [key for key in TICKET_KEY.findall(said) if key != ticket.key]
    lines = [wording.line(one) for _, one in reading.named(asked.context, " ".join(keys))]
    if lines and not held:
        heading += " Its comments name:"
    return joined([heading, wording.bullets(lines)])
