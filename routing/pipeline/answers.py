"""Reading a person's answer to Relay's question, so that their first request goes on."""

import re
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone
from rapidfuzz import fuzz

from routing.conversations.text import calls_relay, without_call
from routing.handlers import clarify
from routing.handlers.case import ASKED, Choice, Question
from routing.models import Message, OpenQuestion
from routing.router import Intent
from routing.understand.types import NO_MODEL, Understanding

OPEN_FOR = timedelta(days=1)
LONGEST_ANSWER_WORDS = 8
LEAST_REQUEST_WORDS = 4

_YES = re.compile(
    r"(?:(?:y|yes|yeah|yep|yup|sure|ok|okay|right|correct|exactly|do it|go ahead|that one|thanks"
    r"|:\+1|👍)\W*){1,3}"
)
_NEVER_MIND = re.compile(
    r"(?:no\W+)?(?:never ?mind|nvm|cancel|forget (?:it|that)|no thanks|skip it)"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_FILLER = re.compile(
    r"(?<![\w-])(?:the|one|repo|repository|action|in|on|for|use|i|mean|meant|it['’]s|it|is"
    r"|oh|sorry|yes|thanks)(?![\w-])|^no\s*,|,"
)
_TO_SOMEONE = re.compile(r"\s*@\w")


def open_question(message: Message) -> OpenQuestion | None:
    """The question that this message may be the answer to."""
    questions = OpenQuestion.objects.select_related("message")
    if message.completes_id:  # A tap says which.
        return questions.filter(message=message.completes_id).first()
    if _TO_SOMEONE.match(message.text) and not calls_relay(message.text):
        return None
    recent = questions.filter(
        message__thread=message.thread_id,
        message__author=message.author_id,
        message__decision__created_at__gt=timezone.now() - OPEN_FOR,
    )
    return recent.order_by("pk").last()


def resume(
    message: Message, asked: OpenQuestion, *, read: Callable[[Message], Understanding]
) -> Understanding:
    """Understand the message together with the request it completes, unless it is a new one."""
    question = Question.model_validate(asked.question)
    before = Understanding.model_validate(asked.message.understanding)
    said = without_call(message.text)
    message.addressed, message.completes = True, None
    choice = pick(said, question)
    if choice is None:
        if _NEVER_MIND.fullmatch(said.casefold()):
            note = "The author dropped their request."
            return Understanding(model=NO_MODEL, intent=Intent.CHIT_CHAT, confidence=1, note=note)
        alone = read(message)
        if _is_new_request(said, alone, threshold=message.workspace.threshold):
            return alone

    message.completes = asked.message.completes or asked.message
    message.mentions = asked.message.mentions | message.mentions
    message.late = message.late or asked.message.late
    if choice or (question.free_text and len(said.split()) <= LONGEST_ANSWER_WORDS):
        message.answers = asked.message.answers | {question.about: choice.value if choice else said}
        if choice and question.about == clarify.INTENT:
            note = "The author chose the intent."
            return before.model_copy(
                update={"intent": Intent(choice.value), "confidence": 1.0, "note": note}
            )
        return before
    message.answers = asked.message.answers | {f"{ASKED}{question.text}": said}
    together = read(message)
    if together.intent is Intent.CHIT_CHAT and together.confidence == 1:  # They called it off.
        return together
    # Rule 1 must not swallow an answer that was no help: the question is asked again.
    return before if together.intent in (Intent.IGNORE, Intent.CHIT_CHAT) else together


def pick(said: str, question: Question) -> Choice | None:
    """The one choice that these words name."""
    choices, said = question.choices, said.casefold()
    names = [{without_call(text).casefold() for text in (c.label, c.value)} for c in choices]
    core = " ".join(_FILLER.sub(" ", said).split())
    tests: tuple[Callable[[int], bool], ...] = (
        lambda index: said == without_call(choices[index].label).casefold(),
        lambda index: core in names[index],
        lambda index: index == 0 and question.yes_is_first and bool(_YES.fullmatch(said)),
        lambda index: core in _ORDINALS[index : index + 1],
        lambda index: len(core) > 2 and core in choices[index].label.casefold().split(),
        lambda index: core.isalpha() and any(fuzz.ratio(core, n) >= 85 for n in names[index]),
    )
    for test in tests:
        if fitting := [choice for index, choice in enumerate(choices) if test(index)]:
            return fitting[0] if len(fitting) == 1 else None
    return None


def _is_new_request(said: str, alone: Understanding, *, threshold: float) -> bool:
    if alone.intent not in clarify.OFFERS or alone.confidence < threshold:
        return False
    is_command = alone.stated and len(said.split()) > 1
    return is_command or len(said.split()) >= LEAST_REQUEST_WORDS
