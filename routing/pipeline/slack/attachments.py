"""Fetching what a Slack message points to: its files, and the messages that it links to."""

import codecs
import re
from dataclasses import replace
from decimal import Decimal

from integrations.chat import Attachment
from integrations.errors import Permanent, Retryable
from integrations.slack import files, links
from integrations.slack import types as slack
from routing.conversations.attachments import IMAGE_TYPES, IMAGE_UNSEEN, MAX_IMAGE_BYTES
from routing.models import Channel, Connection
from routing.services.slack.conversation import client_for
from routing.services.slack.directory import Directory

MAX_FILE_BYTES = 100_000
MAX_IMAGE_SIDE = 8000  # Claude refuses anything larger.
MAX_FETCHES = 10  # For one request, with the thread that comes before it.
TOO_MANY = f"I open {MAX_FETCHES} files and links at a time"
GONE = "it is no longer in Slack"
NOT_TEXT = "I read only text files and images"
# Slack gives logs and source files many types, so all others are tried as text.
_BINARY = re.compile(r"audio/|video/|image/|font/|application/(?:pdf|g?zip|vnd\.|msword)")


class Fetcher:
    def __init__(self, directory: Directory, channel: Channel, through: Connection) -> None:
        self._directory, self._channel = directory, channel
        self._client, self._left = client_for(through), MAX_FETCHES

    def file(self, file: slack.File) -> Attachment:
        found = Attachment("file", file.name)
        try:
            if file.file_access == "check_file_info":  # A stub, as in a shared channel.
                self._count()
                file = self._client.file(file.id)
                found = Attachment("file", file.name)
            if not file.url_private:
                raise Permanent("Slack did not say where it is")
            if file.mimetype in IMAGE_TYPES:
                return _image(file)
            return replace(found, text=self._text(file))
        except (Permanent, Retryable) as error:
            self._directory.reraise_if_worth_waiting(error)
            why = str(error).removesuffix(".") + ("; I read its preview" if file.preview else "")
            return replace(found, text=file.preview, unread=why)

    def linked_message(self, link: links.Link, *, outsider: bool) -> slack.Message | str:
        """The message, or the reason why it was not read."""
        try:
            return self._linked(link, outsider=outsider)
        except (Permanent, Retryable) as error:
            self._directory.reraise_if_worth_waiting(error)
            return str(error).removesuffix(".")

    def _text(self, file: slack.File) -> str:
        if _BINARY.match(file.mimetype):
            raise Permanent(NOT_TEXT)
        if file.size > MAX_FILE_BYTES:
            raise Permanent(files.too_large(MAX_FILE_BYTES))
        self._count()
        content = self._client.download(file.url_private, max_bytes=MAX_FILE_BYTES)
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
        if "\0" in text:
            raise Permanent(NOT_TEXT)
        return text

    def _linked(self, link: links.Link, *, outsider: bool) -> slack.Message:
        """Another channel is read only if it is public, since the reply may quote it."""
        self._count()
        # One answer for every refusal, so that it tells nothing of a private conversation.
        closed = Permanent("I follow links only here and in public channels that I am in")
        before = str(Decimal(link.ts) - Decimal("0.000001"))
        try:
            if link.channel != self._channel.external_id and (
                outsider or self._client.channel(link.channel).type != "channel"
            ):
                raise closed
            said = self._client.messages(link.channel, thread_ts=link.root_ts, oldest=before)
        except Permanent:
            raise closed from None
        if not said or said[0].ts != link.ts or said[0].subtype == "tombstone":
            raise Permanent(GONE)
        return said[0]

    def _count(self) -> None:
        if not self._left:
            raise Permanent(TOO_MANY)
        self._left -= 1


def _image(file: slack.File) -> Attachment:
    """Only its address is kept. It is downloaded if and when Claude is to see it."""
    if file.size > MAX_IMAGE_BYTES:
        return Attachment("image", file.name, unread=files.too_large(MAX_IMAGE_BYTES))
    if max(file.original_w, file.original_h) > MAX_IMAGE_SIDE:
        return Attachment("image", file.name, unread=f"it is over {MAX_IMAGE_SIDE:,} pixels long")
    return Attachment("image", file.name, unread=IMAGE_UNSEEN, url=file.url_private)
