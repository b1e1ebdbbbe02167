"""The first step: what does this message want? Code settles what it can; a model reads the rest."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from django.conf import settings
from django.core.cache import cache

from routing import understand
from routing.handlers import keywords, plan
from routing.handlers.context import clarifications
from routing.models import Message, Person, Workspace
from routing.router import Intent
from routing.understand.types import (
    NO_MODEL,
    RELAY,
    Name,
    ReaderInput,
    Turn,
    Understanding,
    Vocabulary,
)

MAX_PEOPLE = 200


@dataclass
class Names:
    """What things are called in a workspace, fetched when first needed."""

    workspace: Workspace

    @cached_property
    def repos(self) -> dict[int, Name]:
        rows = self.workspace.repos.order_by("name").values_list("pk", "name", "aliases")
        return {pk: Name(name, tuple(aliases)) for pk, name, aliases in rows}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(
            repos=tuple(self.repos.values()),
            actions=tuple(
                Name(
                    name,
                    tuple(aliases),
                    tuple((one["name"], tuple(one.get("choices", ()))) for one in parameters),
                )
                for name, aliases, parameters in self.workspace.actions.order_by(
                    "name"
                ).values_list("name", "aliases", "parameters")
            ),
            people=_people(self.workspace),
        )


def _people(workspace: Workspace) -> tuple[str, ...]:
    """They are only hints for the model, so they may be a minute old."""
    key = f"people:{workspace.pk}:{workspace.created_at.timestamp()}"
    if (names := cache.get(key)) is None:
        people = workspace.people.filter(is_active=True).order_by("pk")
        names = tuple(people.values_list("name", flat=True)[:MAX_PEOPLE])
        cache.set(key, names, 60)
    return names


def read(message: Message, turns: tuple[Turn, ...], names: Names) -> Understanding:
    request = message.completes or message
    if message.addressed and keywords.find(request.text):
        return Understanding(model=keywords.MODEL, intent=Intent.QUESTION, confidence=1)
    if changes_to_plan := plan.recognise(message):
        message.addressed = True
        return changes_to_plan
    asked = ReaderInput(
        text=request.text,
        author=message.author.name,
        addressed=message.addressed,
        thread=turns,
        vocabulary=names.vocabulary,
        clarifications=clarifications(message.answers),
    )
    if message.on_behalf_of and not message.addressed:
        return _read_in_place_of(message.on_behalf_of, message, asked)
    return understand.read(message.workspace, asked, message=message if message.pk else None)


def _read_in_place_of(person: Person, message: Message, asked: ReaderInput) -> Understanding:
    """Most of what people write to each other is not work for Relay, and a reply has their name."""
    asked = replace(asked, text=asked.text.replace(f"@{person.name}", f"@{RELAY}"), addressed=True)
    found = understand.read(message.workspace, asked, message=message)
    about_code = found.repo or found.needs_repo or found.intent is Intent.CODE_TASK
    is_work = found.operations or found.action or about_code
    if is_work and found.confidence >= message.workspace.threshold:
        return found
    note = "It was written to a person, and is not plainly about a ticket, code or a saved action."
    return found.model_copy(update={"intent": Intent.IGNORE, "note": note})


def unread(message: Message, turns: tuple[Turn, ...]) -> Understanding | None:
    """The understanding of a message that no model should read, with the reason."""
    if len(message.text) > settings.MESSAGE_LENGTH_LIMIT:
        limit = f"{settings.MESSAGE_LENGTH_LIMIT:,}"
        return refusal(message, f"I read messages of up to {limit} characters. That one is longer.")
    if not message.pk:
        return None
    if message.thread.muted and not message.addressed:
        return refusal(message, "Relay was asked to leave this thread.")
    if not (message.addressed or message.on_behalf_of_id):
        if not any(turn.author == RELAY for turn in turns):
            return refusal(message, "Relay has not spoken in this thread.")
    elif _too_many(message):
        limit = str(settings.REQUESTS_PER_MINUTE)
        return refusal(
            message, f"I take {limit} requests a minute from one person. Try again soon."
        )
    return None


def refusal(message: Message, why: str) -> Understanding:
    """Relay did not read the message. It says why if it was addressed, and else keeps quiet."""
    intent = Intent.QUESTION if message.addressed else Intent.IGNORE
    return Understanding(
        model=NO_MODEL, intent=intent, confidence=0, to_relay=message.addressed, note=why
    )


def _too_many(message: Message) -> bool:
    minute = (message.sent_at - timedelta(minutes=1), message.sent_at)
    sent = Message.objects.filter(author=message.author_id, sent_at__range=minute)
    return sent.filter(addressed=True, pk__lt=message.pk).count() >= settings.REQUESTS_PER_MINUTE
