"""A Slack message as a person sees it, in the fields of a stored one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from integrations.chat import Attachment
from integrations.slack import links, text
from integrations.slack import types as slack
from routing.conversations.text import clean, with_usual_name
from routing.models import Channel, Connection, Identity, Message
from routing.models.slack import CopiedMessage
from routing.pipeline.slack.attachments import Fetcher
from routing.services.slack.conversation import find_connection
from routing.services.slack.directory import Directory, is_outsider
from routing.understand.types import RELAY

MAX_MENTIONS = 25
CHANGED = "its original has since been edited or deleted"
_ADDRESS = re.compile(r"https://\S+")


class MessageReader:
    """Reads messages of one channel, within one budget of downloads."""

    def __init__(self, directory: Directory, channel: Channel, through: Connection) -> None:
        self._directory, self._channel = directory, channel
        self._fetcher = Fetcher(directory, channel, through)
        self._config = directory.connection.config

    def read(self, message: slack.Message, *, refresh_author: bool = False) -> dict[str, Any]:
        """With `refresh_author`, Slack is asked again about an author whose row is stale."""
        author = self._author(message, refresh_author=refresh_author)
        words, mentions = self._spell_out(message.content.words)
        attachments = [
            *self._attachments(message.content, message.root_ts),
            *self.linked(
                words, message.root_ts, outsider=is_outsider(author) or self._channel.shared
            ),
        ]
        return {
            "external_id": message.ts,
            "author": author.person,
            "outsider": is_outsider(author),
            "from_app": message.from_app,
            "text": clean(with_usual_name(words, self._config.get("name", ""))),
            "attachments": [stored(attachment) for attachment in attachments],
            "mentions": mentions,
            "sent_at": message.sent_at,
            "url": self._permalink(message),
        }

    def linked(self, words: str, thread_ts: str, *, outsider: bool) -> Iterator[Attachment]:
        """Each message that the words link to, followed by its own attachments."""
        for url in dict.fromkeys(_ADDRESS.findall(words)):
            if not ((link := links.parse(url)) and link.ts):
                continue
            original = links.message_id(link.channel, link.ts)
            self._watch(original, thread_ts)  # Before the fetch, so no deletion is missed.
            found = self._fetcher.linked_message(link, outsider=outsider)
            if isinstance(found, str):
                yield Attachment("link", unread=found, url=url)
                continue
            said, author = self._spell_out(found.content.words)[0], self._author(found)
            yield Attachment("link", author.person.name, said, url=url, originals=original)
            for one in self._attachments(found.content, thread_ts):
                yield replace(one, originals=f"{original} {one.originals}".strip())

    def _attachments(self, content: slack.Content, thread_ts: str) -> Iterator[Attachment]:
        forwarded = {passage.original for passage in content.passages}
        forwarded |= {file.original for file in content.files}
        changed = {one for one in forwarded if one and self._watch(one, thread_ts).changed}
        for passage in content.passages:
            if passage.original in changed:
                yield Attachment("forward", unread=CHANGED)
            else:
                said = self._spell_out(passage.text)[0]
                yield Attachment(passage.kind, passage.source, said, originals=passage.original)
        for file in content.files:
            if file.original not in changed:
                yield replace(self._fetcher.file(file), originals=file.original)

    def _watch(self, original: str, thread_ts: str) -> CopiedMessage:
        return CopiedMessage.objects.get_or_create(
            workspace_id=self._channel.workspace_id,
            original=original,
            channel=self._channel,
            thread_ts=thread_ts,
        )[0]

    def _author(self, message: slack.Message, *, refresh_author: bool = False) -> Identity:
        if message.from_app:  # Under the app's own id, since it may have used a person's token.
            app = message.bot_id or message.app_id or message.user
            return self._directory.get_or_add(app, name=message.username or "An app", is_bot=True)
        known = self._directory.known([message.user]).get(message.user)
        return (
            known if known and not refresh_author else self._directory.current(message.user, known)
        )

    def _spell_out(self, wire: str) -> tuple[str, dict[str, int]]:
        """The text with names for ids, and the people whom it mentions."""
        bot = self._config["user"]
        named = [user for user in text.mentioned(wire) if user != bot][:MAX_MENTIONS]
        known = self._directory.known(named)
        names, mentions = {bot: RELAY}, {}
        for user in named:
            person = (known.get(user) or self._directory.look_up(user)).person
            # Two people can have one name, and a person can be called Relay.
            taken = person.name in mentions or person.name.casefold() == RELAY.casefold()
            names[user] = f"{user} ({person.name})" if taken else person.name
            mentions[names[user]] = person.pk
        for channel in text.channels(wire)[:MAX_MENTIONS]:
            names[channel] = self._directory.public_name(channel)
        return text.decode(wire, names.get), mentions

    def _permalink(self, message: slack.Message) -> str:
        if not self._config["url"]:
            return ""
        path = f"archives/{self._channel.external_id}/p{message.ts.replace('.', '')}"
        query = f"?thread_ts={message.thread_ts}" if message.thread_ts else ""
        return f"{self._config['url']}{path}{query}"


def connection_for(directory: Directory, message: Message) -> Connection:
    """The connection that can read a stored message again."""
    owner_id = message.on_behalf_of_id
    own = owner_id and find_connection(message.workspace_id, owner_id=owner_id)
    return own or directory.connection


def stored(attachment: Attachment) -> dict[str, str]:
    return {name: clean(value) for name, value in vars(attachment).items() if value}
