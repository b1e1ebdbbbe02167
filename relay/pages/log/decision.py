"""One decision's page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from relay.pages.access import ADMIN, APPROVER, SUPPORT, PageRequest, requires
from routing import audit
from routing.handlers.context import HandlerContext
from routing.models import Decision
from routing.models.decisions import FACT_NAMES
from routing.reports import flags, timeline
from routing.understand.types import Understanding

REVEALED = "revealed_decision"  # In the session, for one view of the page.


class FlagForm(forms.Form):
    note = forms.CharField(
        label="Note for the admins", max_length=2000, widget=forms.Textarea({"rows": 3})
    )


@requires()
@require_GET
def show(request: PageRequest, pk: int) -> HttpResponse:
    decision = _find(request, pk)
    if not _may_open(request, decision):
        raise PermissionDenied("Other people's decisions need the support or admin role.")
    revealed = request.session.pop(REVEALED, None) == pk and ADMIN in request.roles
    return _page(request, decision, FlagForm(), revealed=revealed)


@requires(ADMIN)
@require_POST
def reveal(request: PageRequest, pk: int) -> HttpResponse:
    decision = _find(request, pk)
    audit.record(
        "text.revealed", workspace=request.workspace, actor=request.person, decision=decision
    )
    request.session[REVEALED] = pk
    return redirect("decision", request.workspace.slug, pk)


@requires(SUPPORT, ADMIN)
@require_POST
def flag(request: PageRequest, pk: int) -> HttpResponse:
    decision, form = _find(request, pk), FlagForm(request.POST)
    if not form.is_valid():
        return _page(request, decision, form, revealed=False)
    flags.raise_flag(decision, actor=request.person, note=form.cleaned_data["note"])
    messages.success(request, "Flagged. The admins have been told.")
    return redirect("decision", request.workspace.slug, pk)


@requires(ADMIN)
@require_POST
def resolve(request: PageRequest, pk: int) -> HttpResponse:
    flags.resolve(_find(request, pk), actor=request.person)
    messages.success(request, "The flag is resolved.")
    return redirect("decision", request.workspace.slug, pk)


def _find(request: PageRequest, pk: int) -> Decision:
    decisions = request.workspace.decisions.select_related(
        "author", "channel", "message__author", "message__thread", "message__on_behalf_of"
    )
    return get_object_or_404(decisions, pk=pk)


def _reads_log(request: PageRequest) -> bool:
    return not request.roles.isdisjoint({SUPPORT, ADMIN})


def _may_open(request: PageRequest, decision: Decision) -> bool:
    theirs = request.person.pk in (decision.author_id, decision.message.on_behalf_of_id)
    if theirs or _reads_log(request):
        return True
    # An approver sees what was put before approvers, and not the rest of the log.
    return APPROVER in request.roles and (
        decision.approvals.filter(needs_approver=True).exists() or hasattr(decision, "correction")
    )


def _page(
    request: PageRequest, decision: Decision, form: FlagForm, *, revealed: bool
) -> HttpResponse:
    message, reader = decision.message, timeline.Viewer(request.person, revealed)
    first_reply = (
        message.replies.filter(recipient=None).exclude(sent_at=None).order_by("pk").first()
    )
    context: dict[str, Any] = {
        "decision": decision,
        "message": message,
        "others": message.decisions.exclude(pk=decision.pk).order_by("position"),
        "reads_log": _reads_log(request),
        "readable": reader.may_read(message) and not message.erased,
        "revealed": revealed,
        "thread": timeline.thread_around(message, reader),
        "rules": timeline.rule_steps(decision),
        "guards": timeline.guard_steps(decision),
        "facts": {name.replace("_", " "): getattr(decision, name) for name in FACT_NAMES},
        "approvals": decision.approvals.select_related(
            "approved_by", "decided_by", "consent_from"
        ).order_by("pk"),
        "effects": decision.effects.prefetch_related("runs").order_by("pk"),
        "runs": decision.runs.order_by("pk"),
        "events": decision.audit_events.select_related("actor").order_by("pk"),
        "flags": decision.flags.select_related("raised_by", "resolved_by").order_by("pk"),
        "flag_form": form,
        "to_decision": decision.created_at - message.sent_at,
        "to_reply": first_reply and first_reply.sent_at and first_reply.sent_at - message.sent_at,
        "calls": message.model_calls.values("purpose", "model")
        .annotate(read=Sum("input_tokens"), written=Sum("output_tokens"), spent=Sum("cost"))
        .order_by("purpose", "model"),
    }
    context["cost"] = sum(call["spent"] for call in context["calls"])
    if context["readable"]:
        context |= _reading(request, decision)
    return render(request, "log/decision.html", context)


def _reading(request: PageRequest, decision: Decision) -> dict[str, Any]:
    message = decision.message
    if not decision.is_request:
        return {}
    whole = Understanding.model_validate(message.understanding)
    understanding = whole.requests[decision.position]
    operations = [
        (operation.kind, operation.model_dump(mode="json", exclude={"kind"}, exclude_defaults=True))
        for operation in understanding.operations
    ]
    return {
        "understanding": understanding,
        "note": whole.note,
        "not_done": whole.not_done,
        "operations": operations,
        # Matching runs before the guards, so it can hold ticket data that the author was refused.
        "match": HandlerContext.of(decision).match if _reads_log(request) else None,
    }
