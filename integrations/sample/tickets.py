"""The sample's teams, workflow and people, and the tickets that it starts with."""

from datetime import datetime, timedelta

from integrations.sample.records import SampleRecord, Store
from integrations.tracker import (
    Cycle,
    Label,
    Member,
    Named,
    Priority,
    Project,
    Stage,
    Status,
    Team,
    Ticket,
    TicketComment,
    items,
)

TEAMS = {
    key: Team(id=key.lower(), name=name, key=key, area_id=key.lower())
    for key, name in (("ENG", "Engineering"), ("OPS", "Operations"))
}
STATUSES = {
    name: Status(id=name, name=name, stage=stage)
    for name, stage in (
        ("Backlog", Stage.BACKLOG),
        ("Todo", Stage.TODO),
        ("In Progress", Stage.STARTED),
        ("In Review", Stage.STARTED),
        ("Done", Stage.DONE),
        ("Canceled", Stage.CANCELED),
        ("Duplicate", Stage.CANCELED),
    )
}
LABELS = {
    name: Label(id=name, name=name)
    for name in ("bug", "feature", "chore", "docs", "security", "backend", "frontend", "blocked")
}
CYCLES = (
    Cycle(id="Cycle 11", name="Cycle 11", number=11, when="last", team_ids=("eng",)),
    Cycle(id="Cycle 12", name="Cycle 12", number=12, when="current", team_ids=("eng",)),
    Cycle(id="Cycle 13", name="Cycle 13", number=13, when="next", team_ids=("eng",)),
)
PROJECTS = tuple(
    Project(id=name, name=name, team_ids=("eng", "ops"))
    for name in ("Checkout", "Accounts", "Receipts")
)
CAST = tuple(Member(id=name, name=name) for name in ("Ana", "Bo", "Chen", "Dara"))

# Title, status, assignee, priority, days until due, labels.
_ENGINEERING = (
    ("Login loops when the session has expired", "In Progress", "Ana", 1, 1, "bug backend"),
    ("Limit the rate of password reset emails", "Todo", "Bo", 2, 5, "security backend"),
    ("Remove the old pricing page", "Backlog", "", 4, None, "chore frontend"),
    ("Checkout total is off by one cent", "In Progress", "Chen", 2, 2, "bug backend"),
    ("Export orders as CSV", "Todo", "Dara", 3, 12, "feature"),
    ("Search ignores accented letters", "Todo", "Ana", 3, None, "bug backend"),
    ("Add a dark theme", "Backlog", "", 4, None, "feature frontend"),
    ("Health check passes while the database is down", "In Review", "Bo", 2, -1, "bug backend"),
    ("Describe the orders API", "Todo", "Chen", 3, 20, "docs"),
    ("Cart badge is stale after signing out", "Todo", "Dara", 4, None, "bug frontend"),
    ("Retry failed payment webhooks", "In Progress", "Bo", 2, 7, "feature backend"),
    ("Date picker cannot be used by keyboard", "Todo", "Ana", 2, 4, "bug frontend"),
    ("Rotate the signing keys", "Backlog", "", 3, 30, "security"),
    ("Order list times out for large accounts", "Todo", "", 1, -3, "bug backend"),
    ("Send a receipt after each refund", "Backlog", "Chen", 0, None, "feature"),
    ("Write the receipt's wording", "Backlog", "Dara", 0, None, "docs"),
    ("Attach the receipt as a PDF", "Backlog", "", 0, None, "feature backend"),
    ("Fix the typo on the sign-up button", "Done", "Dara", 4, None, "bug frontend"),
    ("Cache dependencies in the build", "Done", "Bo", 3, None, "chore"),
    ("Support fax notifications", "Canceled", "", 0, None, "feature"),
)
_OPERATIONS = (
    ("Renew the TLS certificate", "Todo", "Bo", 2, 10, "security"),
    ("Resize the database replica", "In Progress", "Dara", 3, None, "chore"),
)
_TICKETS = {"ENG": _ENGINEERING, "OPS": _OPERATIONS}
# Cycle, project, estimate.
_PLANNING = {
    "ENG-1": ("Cycle 12", "Accounts", 3),
    "ENG-2": ("Cycle 12", "Accounts", 2),
    "ENG-4": ("Cycle 12", "Checkout", 1),
    "ENG-5": ("Cycle 13", "", None),
    "ENG-8": ("Cycle 12", "", 2),
    "ENG-10": ("", "Checkout", None),
    "ENG-11": ("Cycle 12", "Checkout", 5),
    "ENG-12": ("Cycle 12", "", 3),
    "ENG-13": ("", "Accounts", None),
    "ENG-14": ("Cycle 12", "Checkout", 8),
    "ENG-15": ("", "Receipts", None),
    "ENG-16": ("", "Receipts", None),
    "ENG-17": ("", "Receipts", None),
    "ENG-18": ("Cycle 11", "", 1),
    "ENG-19": ("Cycle 11", "", 2),
}
_DESCRIPTIONS = {
    "ENG-1": (
        "An expired session redirects to the login page, which sees the cookie and redirects back."
    ),
    "ENG-4": "Tax is rounded on each line and again on the total.",
    "ENG-8": "The health check never opens a database connection.",
    "ENG-14": "Accounts with over 10,000 orders wait 30 seconds and then get an error.",
    "ENG-15": "Customers ask support for proof of their refunds.",
}
_COMMENTS = {
    "ENG-1": (
        ("Bo", "I can reproduce it in Safari."),
        ("Ana", "Clearing the cookie first ends the loop."),
    ),
    "ENG-4": (("Chen", "It takes three or more lines to show."),),
}


def starting_records(now: datetime) -> list[SampleRecord]:
    """ENG-1 to ENG-20, then OPS-1 and OPS-2."""
    records = {
        f"{team}-{number}": _record(team, number, now)
        for team, rows in _TICKETS.items()
        for number in range(1, len(rows) + 1)
    }

    def relate(key: str, **fields: object) -> None:
        records[key] = records[key].with_fields(**fields)

    relate("ENG-16", parent=records["ENG-15"].ticket.ref)
    relate("ENG-17", parent=records["ENG-15"].ticket.ref)
    relate("ENG-5", blocked_by=(records["ENG-14"].ticket.ref,))
    relate("ENG-14", blocks=(records["ENG-5"].ticket.ref,))
    return list(records.values())


def add_starting_tickets(store: Store, now: datetime) -> None:
    """Add the tickets and fields that the store has never had. What people changed stays."""
    with store.lock():
        for starting in starting_records(now):
            if stored := store.find(starting.ticket.id):
                if stored.predates_planning:
                    store.save(_with_planning(stored, starting.ticket))
            elif not store.find(starting.ticket.key):
                store.save(starting)


def _with_planning(stored: SampleRecord, starting: Ticket) -> SampleRecord:
    ticket = stored.ticket
    fields = ["project", "estimate", "created"]
    fields += ["cycle"] if ticket.team == starting.team else []
    fields += ["closed"] if ticket.status == starting.status else []
    added = {name: getattr(starting, name) for name in fields if not items(getattr(ticket, name))}
    for name in ("blocked_by", "blocks"):
        both = (*getattr(ticket, name), *getattr(starting, name))
        added[name] = tuple({one.id: one for one in both}.values())
    return stored.with_fields(**added).model_copy(update={"predates_planning": False})


def _record(team: str, number: int, now: datetime) -> SampleRecord:
    key = f"{team}-{number}"
    title, status, assignee, priority, days, labels = _TICKETS[team][number - 1]
    cycle, project, estimate = _PLANNING.get(key, ("", "", None))
    ticket_id = f"sample-{number}" if team == "ENG" else f"sample-{key.lower()}"
    updated = now - timedelta(days=len(_TICKETS[team]) - number, hours=1)
    ticket = Ticket(
        id=ticket_id,
        key=key,
        title=title,
        url="",
        team=TEAMS[team],
        status=STATUSES[status],
        assignees=items(_named(assignee)),
        priority=Priority.from_number(priority),
        due=None if days is None else now.date() + timedelta(days),
        labels=tuple(LABELS[label] for label in labels.split()),
        description=_DESCRIPTIONS.get(key, ""),
        cycle=_named(cycle),
        project=_named(project),
        estimate=estimate,
        created=updated - timedelta(days=10),
        updated=updated,
    )
    comments = tuple(
        TicketComment(id=f"{ticket_id}-{author}", author=author, body=body, created=now)
        for author, body in _COMMENTS.get(key, ())
    )
    return SampleRecord(
        ticket=ticket if ticket.is_open else ticket.replace(closed=updated), comments=comments
    )


def _named(name: str) -> Named | None:
    return Named(id=name, name=name) if name else None
