"""A Slack message as a person sees it, in the fields of a stored one."""

from collections.abc import Iterator
from typing import Any

from integrations.chat import Attachment
from integrations.slack import text
from integrations.slack import types as slack
from routing.conversations.text import clean, with_usual_name
from routing.models import Channel, Connection, Identity
from routing.pipeline.slack.attachments import Fetcher
from routing.services.slack.directory import Directory, is_outsider
from routing.understand.types import RELAY

MAX_MENTIONS = 25


class MessageReader:
    """Reads messages of one channel, within one budget of downloads."""

    def __init__(self, directory: Directory, channel: Channel, through: Connection) -> None:
        self._directory, self._channel = directory, channel
        self._fetcher = Fetcher(directory, channel, through)
        self._config = directory.connection.config

    def read(self, message: slack.Message, *, vouched: bool = False) -> dict[str, Any]:
        """`vouched`: its author's standing must be up to date."""
        author = self._author(message, vouched=vouched)
        words, mentions = self._spell_out(message.content.words)
        attachments = [
            *self._attachments(message.content),
            *self._linked(words, outsider=is_outsider(author) or self._channel.shared),
        ]
        return {
            "external_id": message.ts,
            "author": author.person,
            "outsider": is_outsider(author),
            "from_app": message.from_app,
            "text": clean(with_usual_name(words, self._config.get("name", ""))),
            "attachments": [_stored(attachment) for attachment in attachments],
            "mentions": mentions,
            "sent_at": message.sent_at,
            "url": self._permalink(message),
        }

    def _attachments(self, content: slack.Content) -> Iterator[Attachment]:
        for passage in content.passages:
            yield Attachment(passage.kind, passage.source, self._spell_out(passage.text)[0])
        yield from map(self._fetcher.file, content.files)

    def _linked(self, words: str, *, outsider: bool) -> Iterator[Attachment]:
        for url, found in self._fetcher.linked_messages(words, outsider=outsider):
            if isinstance(found, str):
                yield Attachment("link", unread=found, url=url)
            else:
                said = self._spell_out(found.content.words)[0]
                yield Attachment("link", self._author(found).person.name, said, url=url)
                yield from self._attachments(found.content)

    def _author(self, message: slack.Message, *, vouched: bool = False) -> Identity:
        if message.from_app:  # Under the app's own id, since it may have used a person's token.
            app = message.bot_id or message.app_id or message.user
            return self._directory.get_or_add(app, name=message.username or "An app", is_bot=True)
        known = self._directory.known([message.user]).get(message.user)
        return known if known and not vouched else self._directory.current(message.user, known)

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


def _stored(attachment: Attachment) -> dict[str, str]:
    return {name: clean(value) for name, value in vars(attachment).items() if value}
