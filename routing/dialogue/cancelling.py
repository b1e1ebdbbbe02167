"""Which of its author's waiting requests a message takes back."""

import re
from collections.abc import Sequence
from itertools import takewhile

from routing.conversations.text import without_call
from routing.dialogue import controls, words
from routing.dialogue.controls import Command
from routing.dialogue.types import Control, Situation, WaitingWork
from routing.understand.audience import names_relay
from routing.understand.types import RELAY, SILENT, CallOff, Understanding

MAX_TURNS_TO_GIVE_IN = 2
MAX_WORDS_TO_GIVE_IN = 8
_COMMON = {
    "the",
    "and",
    "for",
    "run",
    "relay",
    "that",
    "then",
    "please",
    "request",
    "scheduled",
    "last",
}


def in_set_words(now: Situation) -> Control | None:
    """For "cancel" or "don't close it". No model reads these, so they work in an outage too."""
    if "?" in now.text:
        return None
    if not words.says_only(words.CANCEL, now.text):
        # Before Relay has answered, "stop" cannot mean that it talks too much.
        if now.own_unanswered and without_call(now.text).casefold() == "stop":
            return Control(command=Command.CANCEL, target=now.own_unanswered)
        named = [one for one in now.waiting if one.here and words.calls_off(now.text, one.words)]
        return _cancel(named, now)
    waiting = [card.message_id for card in now.cards if card.own and not card.expired]
    # "Never mind" is about the last request. Only "cancel" reaches further back.
    if controls.named_by(now.text) is not Command.CANCEL:
        waiting = [message for message in waiting if message == now.own_last_answered]
    target = max([*waiting, now.own_unfinished or 0])
    # A question about a newer request is what the author is dropping.
    if not target or any(asked.message_id > target for asked in now.questions):
        return None
    closes = tuple(asked.id for asked in now.questions)
    return Control(command=Command.CANCEL, target=target, closes=closes)


def call_offs(text: str, found: Understanding) -> tuple[CallOff, ...]:
    """Those that the reader found, or the "never mind" before words that ask for nothing."""
    if "?" in text and not any(one.outright for one in found.call_offs):
        return ()
    idle = found.call_offs or all(one.intent in SILENT for one in found.requests)
    if idle and words.opens_with(words.CANCEL, text):
        return (CallOff(text=text, outright=any(one.outright for one in found.call_offs)),)
    return found.call_offs


def in_other_words(now: Situation, found: Understanding) -> Control | None:
    """For a message that has `call_offs`. With no target, nothing like that is waiting."""
    is_called = now.is_for_relay or (names_relay(now.text) and not now.to_colleague)
    if not (is_called or _gives_in(now)):
        return None
    said = call_offs(now.text, found)
    outright = any(one.outright for one in said)
    if now.questions and not (outright and now.waiting):
        closes = tuple(asked.id for asked in now.questions)
        return Control(command=Command.DROP, closes=closes) if is_called else None
    control = _cancel([one for call_off in said for one in _meant(call_off, now)], now)
    is_all = all(one.intent in SILENT or one.question for one in found.requests)
    return control or (
        Control(command=Command.CANCEL) if outright and is_all and now.addressed else None
    )


def _gives_in(now: Situation) -> bool:
    """A colleague objects to the card, and its author answers in a few words and no more."""
    since = list(takewhile(lambda turn: turn.author != RELAY, reversed(now.turns)))
    # After a question, "no, skip it" is about whatever was asked.
    is_asked = any(turn.text.rstrip().endswith("?") for turn in since)
    is_brief = len(since) < len(now.turns) and len(since) <= MAX_TURNS_TO_GIVE_IN
    is_brief &= len(now.text.split()) <= MAX_WORDS_TO_GIVE_IN
    return is_brief and not (is_asked or now.mentions or now.to_colleague)


def _meant(call_off: CallOff, now: Situation) -> list[WaitingWork]:
    """Of those that it could mean, the runs that share the most words with the message."""
    said = _words(now.text)
    fitting = [one for one in now.waiting if _may_mean(call_off, one, now)]
    ranks = [(len(said & _words(one.words)) if one.action else 0, one.here) for one in fitting]
    return [one for one, rank in zip(fitting, ranks, strict=True) if rank == max(ranks)]


def _may_mean(call_off: CallOff, work: WaitingWork, now: Situation) -> bool:
    if not _words(" ".join(call_off.names)) <= _words(work.words):
        return False
    names_its_action = bool(_words(call_off.text) & _words(work.action))
    if not work.here:
        return call_off.outright and names_its_action
    return bool(call_off.names or names_its_action) or work.message_id == now.own_last_work


def _cancel(meant: Sequence[WaitingWork], now: Situation) -> Control | None:
    """Of the newest message among them."""
    if not meant:
        return None
    target = max(one.message_id for one in meant)
    parts, every = (
        {one.position for one in some if one.message_id == target} for some in (meant, now.waiting)
    )
    return Control(
        command=Command.CANCEL, target=target, parts=() if parts == every else tuple(sorted(parts))
    )


def _words(text: str) -> set[str]:
    """Without the short ones, which any two texts share."""
    return {
        word.removesuffix("s") for word in re.findall(r"[^\W\d_]{3,}|\d+", text.casefold())
    } - _COMMON
