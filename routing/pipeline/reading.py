"""Which requests a message holds. A model reads it, unless a tap or an answer supplies them."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from django.core.cache import cache

from routing import dialogue, understand
from routing.conversations.scope import is_top_of_dm
from routing.handlers import clarify
from routing.handlers.context import HandlerContext, turns_in_dm
from routing.handlers.tickets.reading import likely
from routing.handlers.tickets.thread import home_ticket_id
from routing.models import Message, OpenQuestion, Person, Workspace
from routing.router import Intent
from routing.services import registry
from routing.services.trackers import names as tracker_names
from routing.understand import given
from routing.understand.types import (
    RELAY,
    Name,
    ParsedRequest,
    ReaderInput,
    Turn,
    Understanding,
    Vocabulary,
)
from routing.understand.vocabulary import Team

Move = dialogue.NewRequest | dialogue.Answer

MAX_PEOPLE = 200


@dataclass
class Names:
    """What things are called in a workspace, fetched when first needed."""

    workspace: Workspace
    _known: dict[int | None, Vocabulary] = field(default_factory=dict)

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

    def known_to(self, person: Person) -> Vocabulary:
        """With the names in the trackers that this person may use."""
        if person.pk not in self._known:
            self._known[person.pk] = self._with_tracker_names(person)
        return self._known[person.pk]

    def _with_tracker_names(self, person: Person) -> Vocabulary:
        vocabulary = self.vocabulary
        known = tracker_names.known(self.workspace, person)
        return replace(
            vocabulary,
            people=tuple(dict.fromkeys([*vocabulary.people, *known["people"]])),
            teams=tuple(dict.fromkeys(map(Team, known["teams"], known["team_keys"]))),
            trackers=tuple(registry.remote_trackers()),
            statuses=tuple(dict.fromkeys(known["statuses"])),
            labels=tuple(dict.fromkeys(known["labels"])),
            cycles=tuple(dict.fromkeys(known["cycles"])),
            projects=tuple(dict.fromkeys(known["projects"])),
        )


def _people(workspace: Workspace) -> tuple[str, ...]:
    """People's names, cached for a minute since they are only hints for the model."""
    key = f"people:{workspace.pk}:{workspace.created_at.timestamp()}"
    if (names := cache.get(key)) is None:
        people = workspace.people.filter(is_active=True).order_by("pk")
        names = tuple(people.values_list("name", flat=True)[:MAX_PEOPLE])
        cache.set(key, names, 60)
    return names


def reader_input(message: Message, turns: tuple[Turn, ...], names: Names) -> ReaderInput:
    context = HandlerContext(message, ParsedRequest(intent=Intent.QUESTION, confidence=0), turns, 0)
    return ReaderInput(
        text=message.text,
        author=message.author.name,
        addressed=message.addressed,
        thread=turns,
        vocabulary=names.known_to(message.author),
        in_a_ticket=bool(home_ticket_id(context)),
        find_tickets=None if message.involves_outsiders else partial(likely, context),
    )


def understand_move(
    message: Message, move: Move, turns: tuple[Turn, ...], names: Names
) -> tuple[Move, Understanding]:
    """Also returns the move, which becomes a NewRequest if a supposed answer reads as one."""
    if message.understanding is not None:
        return move, Understanding.model_validate(message.understanding)
    if isinstance(move, dialogue.NewRequest) and move.changes_plan:
        return move, given.plan_change()
    turns = turns or (turns_in_dm(message) if is_top_of_dm(message) else ())
    words = replace(reader_input(message, turns, names), addressed=move.addressed)
    if isinstance(move, dialogue.NewRequest):
        return move, _read(message, words)
    if move.may_be_request:
        alone, threshold = _read(message, words), message.workspace.threshold
        if dialogue.is_new_request(message.text, move.to, alone, threshold=threshold):
            return dialogue.NewRequest(closes=move.closes), alone
    return move, _with_answer(message, move, words)


def _with_answer(message: Message, answer: dialogue.Answer, words: ReaderInput) -> Understanding:
    """The request that Relay asked about, as the answer completes it."""
    asked = OpenQuestion.objects.select_related("message__completes").get(pk=answer.to.id)
    before = given.one_request(asked.message.understanding, asked.position)
    question, request = answer.to.question, before.requests[0]
    if answer.value and question.about == clarify.INTENT:
        return given.with_intent(before, Intent(answer.value), about=question.about)
    if answer.value:
        return given.with_answer(before, question.about, answer.value)
    if not answer.words:
        return before
    text = request.text or asked.message.original.text
    said = (*request.clarifications, (question.text, answer.words))
    together = _read(message, replace(words, text=text, clarifications=said))
    return given.clarified(before, together, said)


def _read(message: Message, words: ReaderInput) -> Understanding:
    if message.on_behalf_of and not words.addressed:
        return _read_in_place_of(message.on_behalf_of, message, words)
    return understand.read(message.workspace, words, message=message)


def _read_in_place_of(person: Person, message: Message, words: ReaderInput) -> Understanding:
    """Read a message to a colleague. Only clear work is taken, as replies carry their name."""
    words = replace(words, text=words.text.replace(f"@{person.name}", f"@{RELAY}"), addressed=True)
    found = understand.read(message.workspace, words, message=message)
    return given.only_plain_work(found, threshold=message.workspace.threshold)
