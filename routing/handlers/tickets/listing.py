"""Lists, counts and groups of tickets, over every tracker that the author may read."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from operator import attrgetter

from django.utils import timezone

from integrations.chat import plain
from integrations.errors import Permanent
from integrations.operations import Condition, ListTickets, Ranking, Selection
from integrations.ticket_fields import FIELDS, GROUPS
from integrations.tracker import MAX_COUNTED, OPEN, Query, Stage, Ticket, items
from routing.handlers.tickets import evidence, similarity, titles, wording
from routing.handlers.tickets.asking import ask
from routing.handlers.tickets.conditions import says_whether_open
from routing.handlers.tickets.gateways import Found, Hits, TrackerGateway, locate
from routing.handlers.tickets.selecting import Selector
from routing.handlers.tickets.steps import Find, Show, Step, TrackerQuery

MAX_LISTED = 25
MAX_BY_MEANING = 5
MAX_LISTED_WITH_FIGURES = 10
# Whoever asks for these tickets wants the finished ones too.
WITH_CLOSED = {"text", "cycle", "link", "created", "updated"} | {
    "parent",
    "child",
    "related",
    "blocks",
}
_FOR_THAT = re.compile(
    r"\b(?:ticket|issue|bug)s? (?:for|about|on) (?:that|this|it)(?: already| yet)?\b(?! \w)", re.I
)
# What a ticket needs to be ranked by each field, and the words for the lowest and the highest.
RANKINGS = {
    "estimate": (" with an estimate", "The smallest estimate", "The largest estimate"),
    "due": (" with a due date", "Due first", "Due last"),
    "created": ("", "The oldest", "The newest"),
}
PARTIAL = "This is partial: I looked only through the tickets that changed most recently."


def step_for(selector: Selector, operation: ListTickets) -> Find:
    wanted, text = operation.tickets, ""
    if operation.group_by not in ("", *GROUPS):
        raise Permanent(f"I can group tickets by {', '.join(GROUPS)}.")
    figures = {name: getattr(operation, name) for name in ("summary", "group_by", "ranking")}
    if wanted.keys or wanted.new or wanted.excluding:
        return _by_id(selector.select(wanted.model_copy(update={"one": False}))).model_copy(
            update=figures
        )
    conditions = list(wanted.conditions)
    if searched := list(filter(_is_search, conditions)):
        conditions = [one for one in conditions if one not in searched]
        words = " ".join(value for one in searched for value in one.values)
        if _FOR_THAT.search(selector.context.text):  # The whole problem, not a few of its words.
            words = _topic(selector) or words
        text = selector.context.answers.get("search", words).strip()
    elif wanted.description or (wanted.is_empty and wanted.one):
        text = wanted.description or selector.context.answers.get("search") or _topic(selector)
    elif operation.summary != "progress" and _means_open(wanted):
        conditions.insert(0, Condition(field="status", values=("open",)))
    if not text and (searched or (wanted.is_empty and wanted.one)):
        raise ask("What should I search for?", about="search")
    searches, understood = selector.searches(conditions)
    sources = tuple(
        TrackerQuery(connection_id=one.connection_id, query=query) for one, query in searches
    )
    return Find(
        connection_id=sources[0].connection_id,
        sources=sources,
        text=text,
        by_meaning=not searched,
        understood=", ".join([f"about “{text}”"] * bool(text) + understood),
    ).model_copy(update=figures)


def keys(steps: Sequence[Step], gateways: Sequence[TrackerGateway]) -> tuple[str, ...]:
    """Every ticket that the steps read, however many of them a reply has room for."""
    tickets = [step.ticket for step in steps if isinstance(step, Show)]
    for step in steps:
        if isinstance(step, Find):
            tickets += find(step, gateways, in_full=True).tickets
    return tuple(dict.fromkeys(ticket.key for ticket in tickets))


def find(step: Find, gateways: Sequence[TrackerGateway], *, in_full: bool = False) -> Hits:
    """The most pressing first or, in a search by meaning, the likeliest."""
    needs_all = in_full or step.summary != "list" or step.group_by or step.ranking
    limit = MAX_COUNTED if needs_all else MAX_LISTED
    searches = [(locate(gateways, one.connection_id)[0], one.query) for one in step.sources]
    hits = Hits()
    if not (step.text and step.by_meaning):
        for gateway, query in searches:
            hits |= gateway.select(
                query.where("text", step.text) if step.text else query, limit=limit
            )
    if hits.found or not step.text:
        found = sorted(hits.found, key=lambda one: _pressing(one.ticket))
        if step.ranking:
            return replace(hits, found=_ranked(found, step.ranking))
        return replace(hits, found=found[:limit], cut=hits.cut or len(found) > limit)
    for gateway, query in searches:
        hits |= similarity.candidates(gateway, step.text, query)
    close = similarity.about(step.text, hits.found)
    found = _ranked(close, step.ranking) if step.ranking else close[:MAX_BY_MEANING]
    return Hits(found, partial=hits.partial)


def describe(
    step: Find,
    hits: Hits,
    gateways: Sequence[TrackerGateway],
    *,
    line: Callable[[Ticket], str] = wording.line,
) -> str:
    names = dict.fromkeys(locate(gateways, one.connection_id)[0].name for one in step.sources)
    where = plain(f"in {' and '.join(names)}" + (f" ({step.understood})" * bool(step.understood)))
    tickets = hits.tickets
    count = wording.counted(len(tickets), "ticket")
    if step.ranking:
        needs, *ends = RANKINGS[step.ranking.field]
        heading = f"{ends[step.ranking.highest]} {where}:"
        parts = [heading if tickets else f"I found no ticket{needs} {where}."]
        rest = f"And {len(tickets) - MAX_LISTED} more." * (len(tickets) > MAX_LISTED)
        parts += [_numbered(tickets[:MAX_LISTED], line), rest]
        parts.append(f"I compared only the newest {MAX_COUNTED:,}." * hits.cut)
    elif not tickets:
        parts = [f"I found no ticket {where}."]
    elif step.text and not similarity.hold_the_words(step.text, tickets):
        parts = [f"The closest {where}:", _numbered(tickets, line)]
    elif step.summary == "list" and not step.group_by:
        more = ". More fit, so narrow it to see them" if hits.cut else ""
        parts = [f"{'The first ' * hits.cut}{count} {where}{more}:", _numbered(tickets, line)]
    else:
        parts = [f"{'More than ' * hits.cut}{count} {where}.", *_figures(step, tickets)]
        if hits.cut:
            parts.append(f"These figures cover only the newest {len(tickets):,}.")
    return "\n\n".join(filter(None, parts + [PARTIAL] * hits.partial))


def _ranked(found: Sequence[Found], ranking: Ranking) -> list[Found]:
    value = attrgetter(f"ticket.{ranking.field}")
    ranked = sorted(
        (one for one in found if value(one) is not None), key=value, reverse=ranking.highest
    )
    best = set(map(value, ranked[: ranking.count or None]))
    return [one for one in ranked if value(one) in best]


def _figures(step: Find, tickets: Sequence[Ticket]) -> list[str]:
    parts = []
    if step.summary == "points":
        unestimated = sum(ticket.estimate is None for ticket in tickets)
        rest = f" That leaves out {unestimated} with no estimate." if unestimated else ""
        done = [ticket for ticket in tickets if ticket.status.stage is Stage.DONE]
        share = f", of which {_total(done):g} done" if 0 < len(done) < len(tickets) else ""
        parts.append(f"**{_points(tickets)}** in all{share}.{rest}")
    if step.summary == "progress":
        parts.append(_progress(tickets))
        tickets = tickets if step.group_by else [ticket for ticket in tickets if ticket.is_open]
    if step.group_by:
        return [*parts, _groups(tickets, step)]
    shown = tickets[:MAX_LISTED_WITH_FIGURES]
    rest = f"And {len(tickets) - len(shown)} more." if len(tickets) > len(shown) else ""
    return [*parts, _numbered(shown), rest]


def _progress(tickets: Sequence[Ticket]) -> str:
    def at(*stages: Stage) -> list[Ticket]:
        return [ticket for ticket in tickets if ticket.status.stage in stages]

    planned, done, today = at(*OPEN, Stage.DONE), at(Stage.DONE), timezone.localdate()
    share = f"**{len(done)} of {len(planned)} done**"
    if any(ticket.estimate for ticket in planned):
        share += f" ({_points(done).split()[0]} of {_points(planned)})"
    rest = {
        "under way": at(Stage.STARTED),
        "not started": at(Stage.BACKLOG, Stage.TODO),
        "overdue": [ticket for ticket in at(*OPEN) if ticket.due and ticket.due < today],
        "canceled": at(Stage.CANCELED),
    }
    return (
        ", ".join([share, *(f"{len(some)} {words}" for words, some in rest.items() if some)]) + "."
    )


def _groups(tickets: Sequence[Ticket], step: Find) -> str:
    row, groups = FIELDS[step.group_by], defaultdict(list)
    for ticket in tickets:
        for name in map(wording.entry, items(getattr(ticket, row.attribute))):
            groups[name].append(ticket)
    by_points = step.summary == "points"
    largest = sorted(
        groups.items(), key=lambda one: -(_total(one[1]) if by_points else len(one[1]))
    )
    if without := [ticket for ticket in tickets if not items(getattr(ticket, row.attribute))]:
        largest.append((f"No {row.label}", without))
    lines = []
    for name, held in largest[:MAX_LISTED]:
        points = f", {_points(held)}" if _total(held) else ""
        keys = ", ".join(one.key for one in held[:MAX_LISTED_WITH_FIGURES])
        keys += "…" if len(held) > MAX_LISTED_WITH_FIGURES else ""
        lines.append(plain(f"{name}: {wording.counted(len(held), 'ticket')}{points} ({keys})"))
    more = [f"And {len(largest) - MAX_LISTED} more"] if len(largest) > MAX_LISTED else []
    return wording.bullets(lines + more)


def _numbered(tickets: Sequence[Ticket], line: Callable[[Ticket], str] = wording.line) -> str:
    lines = (" ".join(line(ticket).splitlines()) for ticket in tickets)
    return "\n".join(f"{number}. {text}" for number, text in enumerate(lines, 1))


def _total(tickets: Sequence[Ticket]) -> float:
    return sum(ticket.estimate or 0 for ticket in tickets)


def _points(tickets: Sequence[Ticket]) -> str:
    return wording.counted(_total(tickets), "point")


def _pressing(ticket: Ticket) -> tuple[bool, int, date, int, str]:
    due = ticket.due or date.max
    return not ticket.is_open, -ticket.priority.urgency, due, len(ticket.key), ticket.key


def _is_search(condition: Condition) -> bool:
    return condition.field == "text" and len(condition.values) <= 1 and not condition.negated


def _means_open(wanted: Selection) -> bool:
    return not says_whether_open(wanted.conditions) and not any(
        one.field in WITH_CLOSED and one.test == "is" and one.values and not one.negated
        for one in wanted.conditions
    )


def _topic(selector: Selector) -> str:
    """What "that" is in "do we have a ticket for that?"."""
    context = selector.context
    asked = evidence.Evidence(context.author.name, context.text, context.text, to_relay=True)
    return titles.best([asked]) or titles.best(evidence.gather(context, is_topic=True))


def _by_id(found: Sequence[Found]) -> Find:
    ids = defaultdict(list)
    for one in found:
        ids[one.access.connection.pk].append(one.ticket.id)
    sources = tuple(
        TrackerQuery(connection_id=pk, query=Query().where("id", *held)) for pk, held in ids.items()
    )
    return Find(connection_id=sources[0].connection_id, sources=sources)
