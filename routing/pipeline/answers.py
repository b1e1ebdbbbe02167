"""Reading a person's answer to Relay's question, so that their first request goes on."""

import re
from collections.abc import Callable
from datetime import timedelta

from routing.conversations.text import calls_relay, without_call, without_opening_call
from routing.handlers import clarify, keywords
from routing.handlers.context import ASKED, Choice, Question
from routing.models import Channel, Message, OpenQuestion
from routing.pipeline import choices, repos
from routing.router import Intent
from routing.understand.answers import says_only
from routing.understand.grammar.slots import references
from routing.understand.types import NO_MODEL, RELAY, Turn, Understanding

Read = Callable[[Message], Understanding]

OPEN_FOR = timedelta(days=1)
MAX_ANSWER_WORDS = 8
MIN_REQUEST_WORDS = 4
DICTATED = ("title:", "comment")  # Questions whose answer is used word for word.
TICKET = "ticket:"

NEVER_MIND = (
    r"(?:(?:no|nah|wait|sorry),? )*(?:never ?mind|nvm|no thanks|abort|cancel"
    r"|(?:cancel|forget|forget about|scratch|skip|drop|don't do) (?:it|that|this))"
)
_STALLING = (
    r"(?:hang|hold) on|wait|brb|(?:just |give me )?(?:a|one|1) (?:sec|second|min|minute|moment)"
    r"|(?:let me|lemme|i'?ll) (?:check|look|see|ask|think|find out)|checking|good question"
)
_TO_SOMEONE = re.compile(r"\s*@\w")


def is_aside(message: Message, question: Question, earlier: tuple[Turn, ...]) -> bool:
    """Whether the author only asks for time, or talks to someone else."""
    said = without_call(message.text)
    if message.completes_id or choices.pick(said.removeprefix("@"), question):
        return False
    if says_only(_STALLING, said):
        return True
    if message.addressed:
        return False
    if message.on_behalf_of_id and (question.choices or question.about.startswith(TICKET)):
        # Two people are talking, so only a plain answer is one.
        return not (_one_ticket(said, question) or says_only(NEVER_MIND, said))
    names_a_person = said.removeprefix("@") in message.mentions
    if names_a_person and (question.free_text or question.about == clarify.REQUEST):
        return False
    others = {turn.author for turn in earlier} - {RELAY, message.author.name}
    first_names = {name.casefold().partition(" ")[0] for name in others}
    words = re.findall(r"\w+", said.casefold())
    greets = len(words) > 1 and (
        words[0] in first_names or (words[-1] in first_names and words[-2] not in ("to", "for"))
    )
    return greets or bool(_TO_SOMEONE.match(message.text))


def resume(message: Message, asked: OpenQuestion, *, read: Read) -> Understanding:
    """Understand the message together with the request it completes, unless it is a new one."""
    question = Question.model_validate(asked.question)
    before = Understanding.model_validate(asked.message.understanding)
    said = without_call(message.text)
    message.addressed, message.completes = True, None
    choice = _choice(message, said, question)
    declined = question.about == repos.ABOUT and choices.declines_first(said, question)
    if declined and len(question.choices) == 2:
        choice = choice or question.choices[1]
    if choice is None and not declined and (instead := _instead(message, question, read)):
        return instead

    message.completes = asked.message.completes or asked.message
    message.mentions = asked.message.mentions | message.mentions
    message.late = message.late or asked.message.late
    message.answers = asked.message.answers
    if answer := choice.value if choice else _free_answer(message, question):
        message.answers = message.answers | {question.about: answer}
        if choice and question.about == clarify.INTENT:
            note = "The author chose the intent."
            return before.model_copy(
                update={"intent": Intent(answer), "confidence": 1.0, "note": note}
            )
        return before
    if declined:
        return before
    message.answers = message.answers | {
        f"{ASKED}{question.text}": without_opening_call(message.text)
    }
    together = read(message)
    if together.intent is Intent.CHIT_CHAT and together.confidence == 1:  # They called it off.
        return together
    # Rule 1 must not swallow an answer that was no help: the question is asked again.
    return before if together.intent in (Intent.IGNORE, Intent.CHIT_CHAT) else together


def _choice(message: Message, said: str, question: Question) -> Choice | None:
    rows = message.workspace.repos if question.about == repos.ABOUT else message.workspace.actions
    aliases = {} if question.free_text else dict(rows.values_list("name", "aliases"))
    return choices.pick(said.removeprefix("@"), question, aliases)


def _instead(message: Message, question: Question, read: Read) -> Understanding | None:
    """The understanding of a message that drops the request, or makes another."""
    said = without_call(message.text)
    if says_only(NEVER_MIND, said):
        note = "The author dropped their request."
        return Understanding(model=NO_MODEL, intent=Intent.CHIT_CHAT, confidence=1, note=note)
    if keywords.find(said):
        # With no call and outside a DM, "login" can be the label that was asked for.
        called = calls_relay(message.text) or message.thread.channel.kind == Channel.Kind.DIRECT
        is_answer = not said or (question.free_text and not called)
        return None if is_answer else read(message)
    alone = read(message)
    if alone.intent not in clarify.OFFERS or alone.confidence < message.workspace.threshold:
        return None
    words = len(said.split())
    if alone.stated and words > 1:
        return alone
    if question.about.startswith(DICTATED):  # A title reads just like a request.
        return alone if calls_relay(message.text) and "?" in message.text else None
    names_the_ticket = _one_ticket(said, question) and alone.intent is not Intent.QUESTION
    return alone if words >= MIN_REQUEST_WORDS and not names_the_ticket else None


def _free_answer(message: Message, question: Question) -> str:
    if not question.free_text:
        return ""
    if question.about.startswith(DICTATED):
        return without_opening_call(message.text)
    said = without_call(message.text)
    return _one_ticket(said, question) or (said if len(said.split()) <= MAX_ANSWER_WORDS else "")


def _one_ticket(said: str, question: Question) -> str:
    """The ticket in "it's ENG-4, thanks", where one was asked for."""
    named = references(said) if question.about.startswith(TICKET) else []
    doubted = re.search(r"\b(?:not|except|unless|if|like)\b|n['’]t\b", said, re.IGNORECASE)
    return named[0] if len(named) == 1 and not doubted else ""
