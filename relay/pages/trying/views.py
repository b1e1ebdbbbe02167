"""Try: a chat with Relay through the real pipeline, with each decision beside its reply."""

from typing import Any
from uuid import uuid4, uuid5

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from relay.pages import live
from relay.pages.access import PageRequest, requires
from relay.pages.shortcuts import parse_id
from relay.pages.trying import examples
from relay.pages.trying.turns import turns_of
from routing.conversations import buttons
from routing.models import Reply, Thread
from routing.services import trying

TURNS = "try/turns.html"


class MessageForm(forms.Form):
    text = forms.CharField(
        max_length=settings.MAX_MESSAGE_LENGTH,
        error_messages={"required": "Type a message first."},
    )
    # One for each opening of the page, which numbers the messages that it sends.
    key = forms.UUIDField(required=False)
    number = forms.IntegerField(required=False)


@requires()
def page(request: PageRequest, pk: int | None = None) -> HttpResponse:
    thread = trying.current_thread(request.person) if pk is None else _thread(request, pk)
    if request.method == "POST":
        return _send(request, thread)
    if request.htmx:
        return live.fragment(request, TURNS, _turns(request, thread))
    return _whole_page(request, thread)


@requires()
@require_POST
def tap(request: PageRequest, pk: int) -> HttpResponse:
    thread = _thread(request, pk)
    action, value = request.POST.get("action", ""), request.POST.get("value", "")
    cards = Reply.objects.filter(message__thread=thread, recipient=None)
    offered = ((button.action, button.value) for card in cards for button in card.shown_buttons)
    is_offered = (action, value) in offered
    told = buttons.press(request.person, action, value) if is_offered else buttons.GONE
    return _answer(request, thread, told=told)


@requires()
@require_POST
def new_thread(request: PageRequest) -> HttpResponse:
    if trying.current_thread(request.person).messages.exists():
        trying.new_thread(request.person)
    return redirect("try", request.workspace.slug)


def _thread(request: PageRequest, pk: int) -> Thread:
    return get_object_or_404(trying.threads_of(request.person), pk=pk)


def _send(request: PageRequest, thread: Thread) -> HttpResponse:
    form = MessageForm(request.POST)
    if not form.is_valid():
        return _answer(request, thread, told=str(next(iter(form.errors.values()))[0]))
    given = form.cleaned_data
    text = given["text"].replace("\r\n", "\n")
    # A message that is sent again after a lost answer has the same key, and is stored once.
    key = uuid5(given["key"] or uuid4(), f"{given['number']}:{text}").hex
    trying.send(thread, author=request.person, text=text, key=key)
    if not request.htmx:
        return redirect(request.path)
    return trigger_client_event(_answer(request, thread, told=""), "sent")


def _answer(request: PageRequest, thread: Thread, *, told: str) -> HttpResponse:
    if not request.htmx:
        return _whole_page(request, thread, told=told)
    context = live.versioned(request, TURNS, _turns(request, thread))
    return render(request, "try/answer.html", context | {"told": told})


def _whole_page(request: PageRequest, thread: Thread, *, told: str = "") -> HttpResponse:
    context = live.versioned(request, TURNS, _turns(request, thread))
    more = {"told": told, "key": uuid4().hex, "examples": examples.of(request.workspace)}
    return render(request, "try/page.html", context | more)


def _turns(request: PageRequest, thread: Thread) -> dict[str, Any]:
    """With `until` in the address, the turns that end at that message."""
    until = parse_id(request.GET.get("until", ""))
    messages = thread.messages.all()
    turns = turns_of(messages.filter(pk__lte=until) if until else messages, request.person)
    earlier = messages.filter(pk__lt=turns[0].message.pk if turns else 0).order_by("pk").last()
    has_later = until is not None and messages.filter(pk__gt=until).exists()
    return {
        "thread": thread,
        "turns": turns,
        "earlier": earlier,
        "until": until if has_later else None,
        "is_busy": any(turn.is_busy for turn in turns),
    }
