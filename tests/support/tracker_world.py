"""Any tracker's names and tickets, reached through its public methods alone."""

from datetime import date
from uuid import uuid4

from integrations.tracker import Draft, Named, Priority

DUE = date(2040, 1, 13)
MARKDOWN = (
    "## Steps\n\n1. Open **the lid**\n\n```py\nboil(a * b)\n```\n\nSee [this](https://a.test/1)."
)
LINK = "https://github.com/acme/api/pull/482"


class World:
    def __init__(self, tracker):
        def named(things):
            return [Named(id=one.id, name=one.name) for one in things]

        self.tracker = tracker
        teams = {team.name: team for team in tracker.teams()}
        self.team, self.ops = teams["Engineering"], teams["Operations"]
        self.ana, self.bo = named(
            one for one in tracker.members() if one.name.split()[0] in ("Ana", "Bo")
        )
        self.bug, self.feature = tracker.labels(self.team)[:2]
        self.statuses = {status.name: status for status in tracker.statuses(self.team)}
        self.last, self.current, self.next = named(tracker.cycles())
        (self.checkout,) = named(one for one in tracker.projects() if one.name == "Checkout")

    def create(self, title="Kettle boils over", **fields):
        draft = Draft(**{"team": self.team, "title": title, **fields})
        return self.tracker.get(self.tracker.create(draft, key=str(uuid4())).id)

    def change(self, ticket, **fields):
        self.tracker.update(ticket, ticket.replace(**fields))
        return self.tracker.get(ticket.id)

    def select(self, query):
        """The titles of those that fit, among the tickets that the test made."""
        listing = self.tracker.select(query, limit=50)
        assert not (listing.cut or listing.partial)
        return {ticket.title for ticket in listing.tickets if ticket.title.startswith("Kettle")}

    def value(self, field):
        """A value for the field that a new ticket does not have."""
        if field in ("parent", "duplicate_of"):
            return self.create("Toaster").ref
        if field in ("blocked_by", "blocks", "related"):
            return (self.create("Toaster").ref, self.create("Oven").ref)
        return {
            "title": "Café <b> & “quotes”",
            "description": MARKDOWN,
            "status": self.statuses["Done"],
            "assignees": (self.bo,),
            "priority": Priority.URGENT,
            "due": DUE,
            "labels": (self.bug, self.feature),
            "estimate": 0,
            "cycle": self.next,
            "project": self.checkout,
            "team": self.ops,
            "links": (LINK,),
            "archived": True,
        }[field]
