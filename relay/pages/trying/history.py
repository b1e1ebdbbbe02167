"""A person's threads on Try, and all their requests with how each ended."""

from django.db import models
from django.db.models import Count, Max, OuterRef, Subquery
from django.db.models.functions import Left
from django.http import HttpResponse
from django.shortcuts import render

from relay.pages.access import PageRequest, requires
from relay.pages.shortcuts import paginate
from routing.approvals.progress import Progress, progress, progress_of_work
from routing.models import Approval, Decision, Message, Mode
from routing.router import Outcome, Route
from routing.services import registry, trying


class RequestStatus(models.TextChoices):
    """How a request ended, where no work came of it."""

    ANSWERED = "reply", "Answered"
    ASKED = "clarify", "Relay asked back"
    REFUSED = "refuse", "Refused"
    SILENT = "silence", "No reply"
    NO_PLAN = "no_plan", "No plan written"
    ONLY_LOGGED = "watch", "Only logged"


@requires()
def threads(request: PageRequest) -> HttpResponse:
    openings = Message.objects.filter(thread=OuterRef("pk")).order_by("pk")
    found = trying.threads_of(request.person).annotate(
        opening=Subquery(openings.values(start=Left("text", 240))[:1]),
        length=Count("messages"),
        last_at=Max("messages__sent_at"),
    )
    latest = found.filter(length__gt=0).order_by("-last_at")
    page = paginate(request, latest)
    return render(request, "try/threads.html", {"page": page})


@requires()
def requests(request: PageRequest) -> HttpResponse:
    # What reached Relay through a colleague's own connection is that colleague's to read.
    theirs = request.workspace.decisions.filter(author=request.person, message__on_behalf_of=None)
    found = (
        theirs.exclude(outcome=Outcome.SILENCE, addressed=False)
        .filter(kind__in=[Decision.Kind.REQUEST, Decision.Kind.REFUSAL])
        .select_related("message", "channel")
        .prefetch_related("approvals", "effects", "message__jobs")
        .order_by("-created_at", "-pk")
    )
    page = paginate(request, found)
    rows = [
        (one, _words(one), _status(one), registry.get(one.channel.source).is_console)
        for one in page
    ]
    return render(request, "try/requests.html", {"page": page, "rows": rows})


def _words(decision: Decision) -> str:
    parts = (decision.message.understanding or {}).get("requests", [])
    own = parts[decision.position].get("text") if len(parts) > 1 else ""
    return own or decision.message.text


def _status(decision: Decision) -> RequestStatus | Progress | Approval.State:
    if decision.mode != Mode.LIVE:
        return RequestStatus.ONLY_LOGGED
    if approval := max(decision.approvals.all(), key=lambda one: one.pk, default=None):
        return progress(approval) or Approval.State(approval.state)
    if decision.outcome in (Outcome.SILENCE, Outcome.REFUSE):
        return RequestStatus(decision.outcome)
    if decision.route == Route.CLARIFY:
        return RequestStatus.ASKED
    work = progress_of_work(decision)
    if work is not Progress.DONE or decision.outcome == Outcome.ACT:
        return work
    return RequestStatus.NO_PLAN if decision.route == Route.PLAN else RequestStatus.ANSWERED
