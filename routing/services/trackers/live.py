"""A tracker's live check: list and read, and with consent create, change and delete one ticket."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from django.utils import timezone

from integrations.errors import NotFound, OutcomeUnknown, Permanent, ServiceError
from integrations.tracker import Draft, Query, RemoteTracker, Team, Ticket, changed_fields
from routing.services import registry
from routing.services.live_check import LiveCheck, Skip
from routing.services.trackers import connecting

TITLE = "Relay's test of its connection"
DESCRIPTION = "Relay made this ticket to test its connection, and will **delete** it."
NO_CONSENT = "It needs your consent: tick the box, or use `relay doctor --live --ticket`."


def check(live: LiveCheck) -> None:
    connection = live.connection
    with live.step("sign in", shows_health=True) as signed_in:
        connecting.check(connection)
        tracker = registry.remote_trackers()[connection.service].client(connection)
        if not (teams := tracker.teams()):
            raise Permanent("Nothing that is ticked can hold a ticket.")
    if not signed_in.passed:
        return
    with live.step("list people, statuses and labels"):
        tracker.members()
        tracker.statuses(teams[0])
        tracker.labels(teams[0])
    with live.step("list cycles and projects"):
        tracker.cycles()
        tracker.projects()
    with live.step("list and read tickets"):
        if not (tickets := tracker.select(Query(), limit=1).tickets):
            raise Skip("There are none.")
        tracker.comments(tracker.get(tickets[0].id))
    with live.step("search tickets"):
        tracker.search("test", limit=1)
    with live.step("create a ticket") as created:
        if not live.options.may_write_ticket:
            raise Skip(NO_CONSENT)
        ticket = _create(tracker, teams[0])
    if created.passed:
        _change_and_delete(live, tracker, ticket)


def _create(tracker: RemoteTracker, team: Team) -> Ticket:
    draft = Draft(team=team, title=TITLE, description=DESCRIPTION)
    key, began = str(uuid4()), timezone.now()
    with _adding_advice(
        f"If there is now a ticket titled “{TITLE}”, delete it.", on=OutcomeUnknown
    ):
        try:
            return tracker.create(draft, key=key)
        except OutcomeUnknown:
            if ticket := tracker.find_created(draft, key=key, since=began):
                return ticket
            raise


def _change_and_delete(live: LiveCheck, tracker: RemoteTracker, ticket: Ticket) -> None:
    with live.step("change the ticket"):
        statuses = tracker.statuses(ticket.team)
        status = next((one for one in statuses if one.id != ticket.status.id), ticket.status)
        wanted = tracker.update(ticket, ticket.replace(title=f"{TITLE}, changed", status=status))
        if lost := {"title", "status"} & set(changed_fields(wanted, tracker.get(ticket.id))):
            raise Permanent(f"The change was accepted but not made: {', '.join(sorted(lost))}.")
    with live.step("comment on the ticket"):
        key = str(uuid4())
        tracker.edit_comment(tracker.comment(ticket.id, "A test.", key=key), "Edited.", key=key)
    with (
        live.step("delete the ticket"),
        _adding_advice(f"Delete {ticket.key} yourself.", on=ServiceError),
    ):
        tracker.delete(ticket)
        with suppress(NotFound):
            tracker.get(ticket.id)
            raise Permanent("The delete was accepted but not made.")


@contextmanager
def _adding_advice(advice: str, *, on: type[ServiceError]) -> Iterator[None]:
    try:
        yield
    except on as error:
        raise Permanent(f"{error} {advice}") from None
