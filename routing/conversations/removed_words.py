"""Words that were deleted or edited out of a thread, and how to find them in other text.

Only their digests are kept, one for each word, since a model may repeat them in any order.
"""

import re
from collections.abc import Callable, Iterable
from hashlib import sha256

from django.db.models import F, QuerySet

from routing.models import Message, RemovedWords

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af"  # Scripts that run words together.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
# Ticket keys and list numbers in Relay's replies are kept, so "the second one" still resolves.
_KEPT = r"(?:\[[\w-]{1,40}\]\([^)\s]{0,500}\)|\w{1,20}-\d{1,9})(?= “)|^\d{1,3}\. "
_MASKABLE = re.compile(rf"{_KEPT}|({_WORD.pattern})", re.MULTILINE)


def words_in(*texts: str) -> set[str]:
    return {word.casefold() for text in texts for word in _WORD.findall(text)}


def shown_by(message: Message) -> set[str]:
    """The words that it holds now, with those of its attachments."""
    return words_in(message.current_text, *(one.text for one in message.attached))


def digests(words: Iterable[str], thread_id: int) -> set[str]:
    return {sha256(f"{thread_id}:{word}".encode()).hexdigest()[:12] for word in words}


def note(message: Message, words: set[str]) -> None:
    RemovedWords.objects.create(
        workspace_id=message.workspace_id,
        message=message,
        digests=sorted(digests(words, message.thread_id)),
        newest_message_id=Message.objects.filter(thread=message.thread_id).latest("pk").pk,
    )


def of_thread(thread_id: int) -> QuerySet[RemovedWords]:
    return RemovedWords.objects.filter(message__thread=thread_id)


def among(words: set[str], removals: Iterable[RemovedWords], request: Message) -> set[str]:
    """Those of the words that were removed after the request was made."""
    first = request.completes_id or request.pk
    gone = {one for row in removals if first <= row.newest_message_id for one in row.digests}
    return {word for word in words if gone and digests([word], request.thread_id) <= gone}


def still_said(request: Message) -> set[str]:
    """The words that its thread holds now, up to the request."""
    rows = Message.objects.filter(thread=request.thread_id, pk__lte=request.pk)
    # "Ask again" copies its request's words, which may have been taken back since.
    rows = rows.exclude(completes__retracted=True, text=F("completes__text"))
    return {word for row in rows for word in shown_by(row)}


def masked(text: str, is_gone: Callable[[str], bool]) -> str:
    return _MASKABLE.sub(
        lambda found: "…" if found[1] and is_gone(found[1].casefold()) else found[0], text
    )
