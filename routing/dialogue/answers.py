"""A message from someone to whom Relay has put a question."""

import re
from dataclasses import replace

from routing.conversations.text import calls_relay, without_call, without_opening_call
from routing.dialogue import choices, controls, words
from routing.dialogue.controls import Command
from routing.dialogue.types import Answer, Control, PendingQuestion, Situation
from routing.handlers import clarify
from routing.handlers.context import Question
from routing.router import Intent
from routing.understand.references import references
from routing.understand.types import RELAY, SILENT, YES, Understanding

MAX_ANSWER_WORDS = 8
MIN_REQUEST_WORDS = 4
DICTATED = ("title:", "comment", "description")  # Questions whose answer is used word for word.
TICKET = "ticket:"

_TO_SOMEONE = re.compile(r"\s*@\w")
_THANKING = re.compile(rf"(?:{words.THANKS})\b", re.IGNORECASE)
_DOUBT = re.compile(r"\b(?:not|except|unless|if|like|or)\b|n['’]t\b", re.IGNORECASE)


def interpret(now: Situation) -> Answer | Control | None:
    """None if the author only asks for time, or talks to someone else."""
    said = without_call(now.text)
    for asked in now.questions:
        if choice := choices.pick(said.removeprefix("@"), asked.question, asked.aliases):
            return Answer(to=asked, closes=(asked.id,), value=choice.value)
    asked, every_question = now.questions[0], tuple(one.id for one in now.questions)
    question, answer = asked.question, Answer(to=asked, closes=(asked.id,))
    if _is_aside(now, question):
        return None
    if question.about == clarify.REPO and choices.declines_first(said, question):
        return replace(answer, value=question.choices[1].value * (len(question.choices) == 2))
    if words.says_only(words.CANCEL, now.text):
        return Control(command=Command.DROP, closes=every_question)
    command = controls.named_by(now.text)
    # With no mention and outside a DM, "login" can be the label that was asked for.
    if command and said and (now.direct or calls_relay(now.text) or not question.free_text):
        return Control(command=command, closes=every_question)
    if value := _free_answer(now, question):
        return replace(answer, value=value, may_be_request=not command)
    if words.says_only(f"{words.NO}|{words.THANKS}", now.text):
        return Control(command=Command.DROP, closes=every_question)
    if words.is_yes(now.text):
        return replace(answer, words=YES)
    return replace(answer, words=without_opening_call(now.text), may_be_request=not command)


def is_new_request(
    text: str, asked: PendingQuestion, found: Understanding, *, threshold: float
) -> bool:
    """Whether words that may be an answer are none, going by what is `found` in them alone."""
    if found.call_offs and not asked.question.about.startswith(DICTATED):
        return not _tickets(without_call(text), asked.question)
    alone = found.requests[0]
    if alone.intent in SILENT:
        # "Thanks all, resolved" leaves the question behind, where "good morning" does not.
        return bool(_THANKING.match(without_call(text))) and not asked.question.free_text
    if alone.intent not in clarify.OFFERS or alone.confidence < threshold:
        return False
    said = without_call(text)
    length = len(said.split())
    if alone.stated and length > 1:
        return True
    if asked.question.about.startswith(DICTATED):  # A title reads just like a request.
        return calls_relay(text) and "?" in text
    names_the_ticket = _tickets(said, asked.question) and alone.intent is not Intent.QUESTION
    return length >= MIN_REQUEST_WORDS and not names_the_ticket


def _is_aside(now: Situation, question: Question) -> bool:
    said = without_call(now.text)
    if now.tapped:
        return False
    if words.says_only(words.STALLING, now.text):
        return True
    if now.addressed:
        return False
    if now.to_colleague and (question.choices or question.about.startswith(TICKET)):
        # Two people are talking, so only a plain answer is one.
        return not (_tickets(said, question) or words.says_only(words.CANCEL, now.text))
    names_a_person = said.removeprefix("@") in now.mentions
    if names_a_person and (question.free_text or question.about == clarify.REQUEST):
        return False
    others = {turn.author for turn in now.turns} - {RELAY, now.author}
    first_names = {name.casefold().partition(" ")[0] for name in others}
    parts = re.findall(r"\w+", said.casefold())
    greets = len(parts) > 1 and (
        parts[0] in first_names or (parts[-1] in first_names and parts[-2] not in ("to", "for"))
    )
    return greets or bool(_TO_SOMEONE.match(now.text) and not calls_relay(now.text))


def _free_answer(now: Situation, question: Question) -> str:
    if not question.free_text:
        return ""
    if question.about.startswith(DICTATED):
        return without_opening_call(now.text)
    said = without_call(now.text)
    return _tickets(said, question) or (said if len(said.split()) <= MAX_ANSWER_WORDS else "")


def _tickets(said: str, question: Question) -> str:
    """Those in "it's ENG-4, thanks" or "both", where a ticket was asked for."""
    if not question.about.startswith(TICKET) or _DOUBT.search(said):
        return ""
    named = references(said)
    if not named and choices.picks_all(said):
        named = [choice.value for choice in question.choices]
    only_lists = len(said.split()) <= 2 * len(named) + 2
    return ", ".join(named) if len(named) == 1 or only_lists else ""
