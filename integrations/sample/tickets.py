"""The sample's team, workflow and people, and the twenty tickets that it starts with."""

from datetime import datetime, timedelta

from integrations.operations import Value
from integrations.tracker import (
    Label,
    Member,
    Named,
    Priority,
    Stage,
    Status,
    Team,
    Ticket,
    TicketComment,
)

TEAM = Team(id="eng", name="Engineering", key="ENG", area_id="eng")
STATUSES = {
    name: Status(id=name, name=name, stage=stage)
    for name, stage in (
        ("Backlog", Stage.BACKLOG),
        ("Todo", Stage.TODO),
        ("In Progress", Stage.STARTED),
        ("In Review", Stage.STARTED),
        ("Done", Stage.DONE),
        ("Canceled", Stage.CANCELED),
    )
}
LABELS = {
    name: Label(id=name, name=name)
    for name in ("bug", "feature", "chore", "docs", "security", "backend", "frontend", "blocked")
}
CAST = tuple(Member(id=name, name=name) for name in ("Ana", "Bo", "Chen", "Dara"))


class Record(Value):
    """All that is stored of one ticket."""

    ticket: Ticket
    updated: datetime
    comments: tuple[TicketComment, ...] = ()
    parent_id: str = ""
    deleted: bool = False  # The record stays, so that its number is not used again.


# Title, status, assignee, priority, days until due, labels.
_TICKETS = (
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
_DESCRIPTIONS = {
    1: "An expired session redirects to the login page, which sees the cookie and redirects back.",
    4: "Tax is rounded on each line and again on the total.",
    8: "The health check never opens a database connection.",
    14: "Accounts with over 10,000 orders wait 30 seconds and then get an error.",
    15: "Customers ask support for proof of their refunds.",
}
_COMMENTS = {
    1: (
        ("Bo", "I can reproduce it in Safari."),
        ("Ana", "Clearing the cookie first ends the loop."),
    ),
    4: (("Chen", "It takes three or more lines to show."),),
}
_PARENTS = {16: "sample-15", 17: "sample-15"}


def starting_records(now: datetime) -> list[Record]:
    """ENG-1 to ENG-20, in order."""
    return [
        Record(
            ticket=Ticket(
                id=f"sample-{number}",
                key=f"ENG-{number}",
                title=title,
                url="",
                team=TEAM,
                status=STATUSES[status],
                assignees=(Named(id=assignee, name=assignee),) if assignee else (),
                priority=Priority.from_number(priority),
                due=None if days is None else now.date() + timedelta(days),
                labels=tuple(LABELS[label] for label in labels.split()),
                description=_DESCRIPTIONS.get(number, ""),
            ),
            comments=tuple(
                TicketComment(id=f"sample-{number}-{author}", author=author, body=body, created=now)
                for author, body in _COMMENTS.get(number, ())
            ),
            updated=now - timedelta(days=len(_TICKETS) - number, hours=1),
            parent_id=_PARENTS.get(number, ""),
        )
        for number, (title, status, assignee, priority, days, labels) in enumerate(_TICKETS, 1)
    ]
