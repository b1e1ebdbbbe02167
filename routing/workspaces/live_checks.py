"""Going through a workspace's connections and repos as real work would."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from django.db import connection as database
from django.db import transaction
from django.utils import timezone

from integrations.errors import ServiceError
from routing import audit, jobs
from routing.models import Job, LiveReport, Person, Repo, Workspace
from routing.services import registry
from routing.services.live_check import CheckStatus, Finding, LiveCheck, LiveOptions
from routing.workspaces import repos

KIND = "connections.check"
FETCH_SECONDS = 120


def heading() -> str:
    """What a bug report needs to know of the machine."""
    machine = f"Python {platform.python_version()}, {platform.system()}, {database.vendor}"
    return f"Relay {version('relay')} ({machine}), {timezone.now():%F %H:%M} UTC"


def examine(workspace: Workspace, options: LiveOptions) -> Iterator[Finding]:
    """Members' own connections are left out, since using one needs its owner's consent."""
    audit.record(
        "connections.checked",
        workspace=workspace,
        actor=options.actor,
        after={"test ticket": "allowed"} if options.may_write_ticket else {},
    )
    shared = {it.service: it for it in workspace.connections.filter(owner=None)}
    for service in registry.all_services():
        if service.name in shared:
            live = LiveCheck(shared[service.name], options)
            service.check_live(live)
            yield from live.findings
    for repo in workspace.repos.order_by("name"):
        yield from _fetch_and_push(repo)


def _fetch_and_push(repo: Repo) -> Iterator[Finding]:
    subject = f"Repo {repo.name} ({repo.workspace.slug})"
    try:
        mirror = repos.fresh_mirror(repo, timeout=FETCH_SECONDS)
    except ServiceError as error:
        yield Finding(f"{subject}: fetch", CheckStatus.FAILED, str(error))
        return
    yield Finding(f"{subject}: fetch")
    try:
        mirror.check_push(timeout=FETCH_SECONDS)
    except ServiceError as error:
        detail = f"{error} Until Relay may push, it cannot open pull requests."
        yield Finding(f"{subject}: be allowed to push", CheckStatus.WARNING, detail)
    else:
        yield Finding(f"{subject}: be allowed to push")


def is_running(workspace: Workspace) -> bool:
    return Job.objects.filter(key=f"{KIND}:{workspace.pk}", state__in=Job.UNFINISHED).exists()


@transaction.atomic
def start(workspace: Workspace, *, actor: Person, may_write_ticket: bool) -> None:
    """In the background, since Claude can take minutes over a schema that is new to it."""
    if not is_running(workspace):
        LiveReport.objects.update_or_create(workspace=workspace, defaults={"text": heading()})
        arguments = {"actor": actor.pk, "may_write_ticket": may_write_ticket}
        jobs.enqueue(KIND, workspace_id=workspace.pk, subject=workspace.pk, arguments=arguments)


def write_report(job: Job) -> None:
    options = LiveOptions(
        actor=job.workspace.people.filter(pk=job.arguments["actor"]).first(),
        may_write_ticket=job.arguments["may_write_ticket"],
    )
    report, lines = LiveReport.objects.filter(workspace=job.workspace), [heading()]
    failures = 0
    for finding in examine(job.workspace, options):
        lines.append(str(finding))
        failures += finding.verdict is CheckStatus.FAILED
        report.update(text="\n".join(lines))
    if len(lines) == 1:
        lines.append("Nothing is connected yet.")
    else:
        lines.append(f"Finished. Steps that failed: {failures}.")
    report.update(text="\n".join(lines))
