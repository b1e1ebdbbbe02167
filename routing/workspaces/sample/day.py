"""A day of made-up messages, which gives a new sample workspace a log and a threshold chart.

They go through the real pipeline, in a channel that is set to Watch only, so nothing is changed.
"""

from importlib.resources import files

from django.db import transaction
from django.db.models import QuerySet

from routing.conversations import inbox
from routing.conversations.text import calls_relay
from routing.models import Channel, Job, Mode, Person, Source, Workspace
from routing.workspaces.sample import SLUG

CHANNEL = {"source": Source.TRY, "external_id": "sample-day"}
MAX_DECISIONS = 20  # With more, the log has enough of its own to show.


def is_available(workspace: Workspace) -> bool:
    return (
        workspace.slug == SLUG
        and not _channel(workspace).exists()
        and not workspace.decisions.all()[MAX_DECISIONS:].exists()
    )


def has_run(workspace: Workspace) -> bool:
    return workspace.slug == SLUG and _channel(workspace).exists()


def unread(workspace: Workspace) -> int:
    waiting = workspace.jobs.filter(kind="message", state__in=Job.UNFINISHED)
    return waiting.filter(message__thread__channel__in=_channel(workspace)).count()


@transaction.atomic
def start(workspace: Workspace) -> None:
    """Once. In day.txt a blank line starts a thread, and each line is "Name: words"."""
    labels = {"name": "Sample day (made up)", "mode": Mode.WATCH}
    channel, created = workspace.channels.get_or_create(**CHANNEL, defaults=labels)
    if not created:
        return
    people: dict[str, Person] = {}
    script = files(__package__).joinpath("day.txt").read_text(encoding="utf-8")
    for number, lines in enumerate(script.strip().split("\n\n")):
        thread = workspace.threads.create(channel=channel, external_id=str(number))
        for place, line in enumerate(lines.splitlines()):
            name, text = line.split(": ", 1)
            if name not in people:  # Inactive, so that nobody can be assigned work or asked.
                people[name] = workspace.people.create(name=f"{name} (made up)", is_active=False)
            inbox.receive(
                thread,
                external_id=str(place),
                author=people[name],
                text=text,
                addressed=calls_relay(text),
            )


def _channel(workspace: Workspace) -> QuerySet[Channel]:
    return workspace.channels.filter(**CHANNEL)
