"""Try: a chat with Relay through the real pipeline, with each decision beside its reply."""

from typing import Any
from uuid import uuid4, uuid5

from django import forms
from django.conf import settings
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from relay.pages import live
from relay.pages.access import PageRequest, requires
from routing import clients
from routing.conversations import buttons
from routing.models import Job, Reply, Service
from routing.services import trying

TURNS = "try/turns.html"
TURNS_SHOWN = 50

SAMPLE_EXAMPLES = (
    "What changed in api this week?",
    "show ENG-7",
    "assign ENG-4 to me",
    "delete ENG-3",
    "run check",
    "add rate limiting to the api",
)
EXAMPLES = ("help", "What changed this week?", "list my open tickets")


class MessageForm(forms.Form):
    text = forms.CharField(
        max_length=settings.MESSAGE_LENGTH_LIMIT,
        error_messages={"required": "Type a message first."},
    )
    key = forms.UUIDField(required=False)


@requires()
def page(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        return _send(request)
    if request.htmx:
        return live.fragment(request, TURNS, _turns(request))
    return _whole_page(request)


@requires()
@require_POST
def tap(request: PageRequest) -> HttpResponse:
    action, value = request.POST.get("action", ""), request.POST.get("value", "")
    cards = Reply.objects.filter(
        message__thread=trying.current_thread(request.person), recipient=None
    )
    offered = ((button.action, button.value) for card in cards for button in card.shown_buttons)
    is_offered = (action, value) in offered
    told = buttons.press(request.person, action, value) if is_offered else buttons.GONE
    return _answer(request, told=told)


@requires()
@require_POST
def new_thread(request: PageRequest) -> HttpResponse:
    if trying.current_thread(request.person).messages.exists():
        trying.new_thread(request.person)
    return redirect("try", request.workspace.slug)


def _send(request: PageRequest) -> HttpResponse:
    form = MessageForm(request.POST)
    if not form.is_valid():
        return _answer(request, told=str(next(iter(form.errors.values()))[0]))
    text = form.cleaned_data["text"].replace("\r\n", "\n")
    # After a lost answer the form keeps its key, and other words are then another message.
    key = uuid5(form.cleaned_data["key"] or uuid4(), text).hex
    trying.send(trying.current_thread(request.person), author=request.person, text=text, key=key)
    if not request.htmx:
        return redirect("try", request.workspace.slug)
    return trigger_client_event(_answer(request, told=""), "sent", {"key": uuid4().hex})


def _answer(request: PageRequest, *, told: str) -> HttpResponse:
    if not request.htmx:
        return _whole_page(request, told=told)
    context = live.versioned(request, TURNS, _turns(request))
    return render(request, "try/answer.html", context | {"told": told})


def _whole_page(request: PageRequest, *, told: str = "") -> HttpResponse:
    context = live.versioned(request, TURNS, _turns(request))
    return render(request, "try/page.html", context | {"told": told, "key": uuid4().hex})


def _turns(request: PageRequest) -> dict[str, Any]:
    said_here = Reply.objects.filter(recipient=None, part_of=None).order_by("pk")
    latest = (
        trying.current_thread(request.person)
        .messages.prefetch_related(Prefetch("replies", said_here), "decisions__approvals")
        .order_by("-pk")
    )
    turns = list(latest[:TURNS_SHOWN])[::-1]
    unfinished = Job.objects.filter(
        message__in=turns, state__in=[Job.State.WAITING, Job.State.RUNNING]
    )
    is_sample = not turns and clients.find(request.workspace, Service.SAMPLE)
    return {
        "turns": turns,
        "working_on": set(unfinished.values_list("message", flat=True)),
        "examples": SAMPLE_EXAMPLES if is_sample else EXAMPLES,
    }
