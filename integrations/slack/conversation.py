"""A Slack thread, or the top level of a DM, as a place where Relay speaks."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from integrations.chat import Card
from integrations.slack import blocks
from integrations.slack.client import SlackClient
from integrations.slack.types import ts_of

CLOCK_SKEW = timedelta(minutes=10)


@dataclass(frozen=True, kw_only=True)
class SlackConversation:
    """`footer` goes under every message. `more_url` is where a cut text can be read in full."""

    client: SlackClient
    channel: str
    thread_ts: str = ""
    footer: str = ""
    more_url: str = ""

    def post(self, card: Card, *, key: str) -> str:
        first, *rest = self._render(card, key)
        # An earlier try may have been stopped between the messages of a long card.
        posted = self._posted(key, oldest="0") if rest else {}
        ts = posted.get(0) or self.client.post(self.channel, first, thread_ts=self.thread_ts)
        self._continue(rest, posted)
        return ts

    def update(self, posted_id: str, card: Card, *, key: str) -> None:
        first, *rest = self._render(card, key)
        self.client.update(self.channel, posted_id, first)
        if rest:
            self._continue(rest, self._posted(key, oldest=posted_id))

    def find(self, card: Card, *, key: str, since: datetime) -> str | None:
        posted = self._posted(key, oldest=self._oldest(since))
        whole = all(number in posted for number in range(len(self._render(card, key))))
        return posted[0] if whole else None

    def remove_copies(self, posted_id: str, *, key: str, since: datetime) -> None:
        found = self._marked(key, oldest=self._oldest(since))
        in_use = dict(found) | {0: posted_id}
        for number, ts in found:
            if ts != in_use[number]:
                self.client.delete(self.channel, ts)

    def _oldest(self, since: datetime) -> str:
        # A thread is short enough to read whole, so clock skew cannot hide a post.
        return "0" if self.thread_ts else ts_of(since - CLOCK_SKEW)

    def _render(self, card: Card, key: str) -> list[blocks.Json]:
        return blocks.messages(card, key=key, footer=self.footer, more_url=self.more_url)

    def _continue(self, rest: list[blocks.Json], posted: dict[int, str]) -> None:
        for number, content in enumerate(rest, start=1):
            if number in posted:
                self.client.update(self.channel, posted[number], content)
            else:
                self.client.post(self.channel, content, thread_ts=self.thread_ts)

    def _posted(self, key: str, *, oldest: str) -> dict[int, str]:
        """Which of a card's messages are in Slack: each one's number and `ts`."""
        return dict(self._marked(key, oldest=oldest))

    def _marked(self, key: str, *, oldest: str) -> list[tuple[int, str]]:
        numbers = {blocks.marker(key, number): number for number in range(blocks.MAX_MESSAGES)}
        return [
            (numbers[block.block_id], message.ts)
            for message in self.client.messages(
                self.channel, thread_ts=self.thread_ts, oldest=oldest
            )
            for block in message.blocks or ()
            if block.block_id in numbers
        ]
