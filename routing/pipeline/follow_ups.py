"""A message that takes its meaning from what Relay has just said to its author."""

from itertools import takewhile

from django.utils import timezone

from routing.conversations.scope import conversation, is_top_of_dm
from routing.conversations.text import without_call
from routing.handlers import keywords
from routing.handlers.context import Question
from routing.models import Message, OpenQuestion
from routing.pipeline import answers, typed_taps
from routing.router import Intent
from routing.understand.types import NO_MODEL, RELAY, Turn, Understanding


def understand(
    message: Message, earlier: tuple[Turn, ...], *, read: answers.Read
) -> tuple[Understanding, OpenQuestion | None] | None:
    """The understanding and the question that it closes, or None if the message stands alone."""
    if not message.pk or not (earlier or is_top_of_dm(message)):
        return None
    if is_top_of_dm(message):
        _keep_ticket(message)
    if asked := _open_question(message):
        if not answers.is_aside(message, Question.model_validate(asked.question), earlier):
            return answers.resume(message, asked, read=read), asked
        if message.on_behalf_of_id:  # It may be a new request to that person.
            return None
        note = "It does not answer Relay's question, which stays open."
        return Understanding(model=NO_MODEL, intent=Intent.IGNORE, confidence=1, note=note), None
    if message.completes_id or message.on_behalf_of_id:
        return None
    if not (message.addressed or _follows_relay(message, earlier)):
        return None
    if tap := typed_taps.recognise(message):
        return tap, None
    if without_call(message.text) and keywords.find(message.text):
        message.addressed = True
    return None


def _keep_ticket(message: Message) -> None:
    """So that "assign it to me" means the ticket that the DM was last about."""
    last = conversation(message).select_related("thread").order_by("sent_at").last()
    if last and last.thread.ticket and not message.thread.ticket:
        message.thread.ticket = last.thread.ticket
        message.thread.save(update_fields=["ticket"])


def _open_question(message: Message) -> OpenQuestion | None:
    questions = OpenQuestion.objects.select_related("message")
    if message.completes_id:  # A tap says which.
        return questions.filter(message=message.completes_id).first()
    theirs = conversation(message).filter(
        author=message.author_id, decision__created_at__gt=timezone.now() - answers.OPEN_FOR
    )
    return questions.filter(message__in=theirs).order_by("pk").last()


def _follows_relay(message: Message, earlier: tuple[Turn, ...]) -> bool:
    """Whether nobody but its author has spoken since Relay did."""
    since = takewhile(lambda turn: turn.author != RELAY, reversed(earlier))
    return all(turn.author == message.author.name for turn in since)
