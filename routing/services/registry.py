"""The table of services. Each is loaded on first use, so that any layer can ask about it."""

from functools import cache
from typing import TYPE_CHECKING, cast

from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from routing.services.base import BaseService
    from routing.services.trackers.base import RemoteTrackerService, TrackerService

# A name is stored in rows, and has ten letters at most. A tracker's client is `integrations.NAME`.
_REMOTE_TRACKERS = {
    "linear": "routing.services.linear.LinearService",
    "clickup": "routing.services.clickup.ClickUpService",
}
# In the order of the Connections page.
SERVICES = {
    "slack": "routing.services.slack.SlackService",
    "claude": "routing.services.claude.ClaudeService",
    **_REMOTE_TRACKERS,
    "github": "routing.services.github.GitHubService",
    "sample": "routing.services.sample.SampleService",
    "try": "routing.services.trying.TryService",
}
# Apart from the services, because Understand reads them where Django is not set up.
TICKET_SHAPES = [import_string(f"integrations.{name}.SHAPES") for name in _REMOTE_TRACKERS]


@cache
def get(name: str) -> "BaseService":
    """The service behind a `Connection.service`, a `Channel.source` or an `Identity.source`."""
    return import_string(SERVICES[name])(str(name))


def all_services() -> list["BaseService"]:
    return [get(name) for name in SERVICES]


def chat() -> "BaseService":
    """Where the team talks: Relay sends its DMs there, and takes its word on who is a member."""
    return next(service for service in all_services() if service.has_dms)


def trackers() -> dict[str, "TrackerService"]:
    found = {service.name: service for service in all_services() if service.is_tracker}
    return cast("dict[str, TrackerService]", found)


def remote_trackers() -> dict[str, "RemoteTrackerService"]:
    """All but the sample: the trackers that are reached with a credential."""
    found = {name: service for name, service in trackers().items() if not service.is_sample}
    return cast("dict[str, RemoteTrackerService]", found)


# Model fields take their choices from these, so that a new service needs no migration.


def service_choices() -> list[tuple[str, str]]:
    return [(service.name, service.label) for service in all_services() if not service.is_console]


def source_choices() -> list[tuple[str, str]]:
    return [(service.name, service.label) for service in all_services() if service.is_source]
