"""Filing a brief as a ticket. It is Relay's own work, so it never uses a person's credential."""

from dataclasses import replace

from integrations.errors import Permanent
from integrations.tracker import Draft, Team
from routing.handlers.case import Case
from routing.handlers.pm import drafting
from routing.handlers.pm.asking import Unclear
from routing.handlers.pm.desks import Desk, open_desks
from routing.handlers.pm.steps import Create
from routing.handlers.pm.subjects import Subjects
from routing.handlers.pm.values import Values
from routing.handlers.pm.writing import Writer
from routing.models import Effect


def where(case: Case) -> str:
    """The team and tracker, in plain text. Raises Permanent if there is no one place."""
    desk, team = _place(case)
    return f"{team.name} in {desk.name}"


def file(case: Case, *, title: str, body: str) -> Effect:
    """Create the ticket once. `body` is Markdown. Once done, the summary links the ticket."""
    desk, team = _place(case)
    draft = Draft(
        team=team, title=title[: drafting.LONGEST_TITLE], description=drafting.signed(case, body)
    )
    step = Create(connection_id=desk.accesses[0].connection.pk, draft=draft)
    return Writer(case, [desk]).write(step, name="brief")


def _place(case: Case) -> tuple[Desk, Team]:
    desks = [
        replace(desk, accesses=desk.accesses[-1:])
        for desk in open_desks(case)
        if not desk.accesses[-1].connection.owner_id
    ]
    if not desks:
        raise Permanent("This workspace has no tracker connection of its own.")
    default = case.thread.channel.default_team
    try:
        desk = Subjects(case, desks).desk(default)
        return desk, Values(case, desk).team(default)
    except Unclear:
        raise Permanent(
            "I can't tell which team it belongs to. An admin can give this channel a default team."
        ) from None
