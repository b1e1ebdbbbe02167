"""Keeping the stored copy of a linked or forwarded message in step with its original."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from integrations.chat import Attachment
from integrations.errors import Retryable
from integrations.slack import text
from integrations.slack import types as slack
from routing import approvals
from routing.conversations import removed_words
from routing.models import Job, Message
from routing.models.slack import CopiedMessage
from routing.pipeline.slack import arrival
from routing.pipeline.slack.attachments import GONE
from routing.pipeline.slack.reading import MessageReader, connection_for, stored
from routing.services.slack.directory import Directory


def original_changed(job: Job) -> None:
    """Words are taken out with no call to Slack, so that a rate limit cannot keep them in."""
    directory, copied = arrival.directory_for(job), CopiedMessage.objects.filter(pk=job.subject)
    if directory is None or (copy := copied.first()) is None:
        return
    copied.update(changed=True)
    now = job.arguments["content"] and slack.Content.model_validate(job.arguments["content"])
    messages = Message.objects.filter(
        thread__channel=copy.channel_id, thread__external_id=copy.thread_ts
    )
    for message in messages.exclude(attachments=[]):
        if any(copy.original in one.originals.split() for one in message.attached):
            left = _what_is_left(directory, message.attached, copy.original, now or None)
            message.attachments = [stored(one) for one in left]
            approvals.replace_attachments(message, message.attachments)
            if now and any(one.originals == copy.original for one in links_of(message)):
                with suppress(Retryable):
                    read_links_again(directory, message)


def links_of(message: Message) -> list[Attachment]:
    return [one for one in message.attached if one.kind == "link" and one.originals]


def before_links(attachments: list[dict[str, str]]) -> list[dict[str, str]]:
    """What came with the message itself. All that its links lead to is stored after that."""
    return list(takewhile(lambda one: one["kind"] != "link", attachments))


def read_links_again(directory: Directory, message: Message) -> None:
    thread = message.thread
    reader = MessageReader(directory, thread.channel, connection_for(directory, message))
    linked = reader.linked(
        message.current_text, thread.external_id, outsider=message.involves_outsiders
    )
    attachments = [*before_links(message.attachments), *map(stored, linked)]
    approvals.replace_attachments(message, attachments)


def _what_is_left(
    directory: Directory,
    attachments: tuple[Attachment, ...],
    original: str,
    now: slack.Content | None,
) -> Iterator[Attachment]:
    """Only removes words, since the original may be private and its events come in any order."""
    words = _words_of(directory, now) if now else set()
    files = [file.name for file in now.files] if now else []
    copied = [one.source for one in attachments if original in one.originals.split()]
    for one in attachments:
        if original not in one.originals.split():
            yield one
        elif one.kind in ("file", "image"):
            if files.count(one.source) >= copied.count(one.source):
                yield one
        elif now:
            yield replace(one, text=removed_words.masked(one.text, lambda word: word not in words))
        elif one.kind in ("link", "forward"):
            yield Attachment(one.kind, unread=GONE, url=one.url)


def _words_of(directory: Directory, content: slack.Content) -> set[str]:
    wire = "\n".join([content.words, *(passage.text for passage in content.passages)])
    named = directory.known(text.mentioned(wire)).values()
    return removed_words.words_in(text.decode(wire), *(one.person.name for one in named))
