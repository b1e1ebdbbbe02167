"""Which of its author's waiting requests a message takes back."""

import re
from collections.abc import Sequence
from itertools import takewhile

from routing.conversations.text import without_call
from routing.dialogue import controls, words
from routing.dialogue.controls import Command
from routing.dialogue.types import Control, Situation, WaitingWork
from routing.understand.assembly import english
from routing.understand.audience import names_relay
from routing.understand.types import RELAY, SILENT, CallOff, Understanding

MAX_TURNS_TO_GIVE_IN = 2
MAX_WORDS_TO_GIVE_IN = 8
_SPARING = english.words("stay keep")  # "Never mind, the deploy can stay."
_COMMON = english.words("the and for run relay that then please request scheduled last")


def in_set_words(now: Situation) -> Control | None:
    """For "cancel" or "don't close it". No model reads these, so they work in an outage too."""
    if "?" in now.text:
        return None
    if not words.says_only(words.CANCEL, now.text):
        # Before Relay has answered, "stop" cannot mean that it talks too much.
        if now.own_unanswered and without_call(now.text).casefold() == "stop":
            return Control(command=Command.CANCEL, target=now.own_unanswered)
        named = [one for one in now.waiting if one.here and words.calls_off(now.text, one.words)]
        return _cancel(_of_the_newest(named))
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
    if (
        idle
        and not any(one.of_a_run for one in found.call_offs)
        and words.opens_with(words.CANCEL, text)
    ):
        return (CallOff(text=text, outright=any(one.outright for one in found.call_offs)),)
    return found.call_offs


def in_other_words(now: Situation, found: Understanding) -> Control | None:
    """For a message that has `call_offs`. With no target, nothing like that is waiting."""
    is_called = now.is_for_relay or (names_relay(now.text) and not now.to_colleague)
    if not (is_called or _gives_in(now)):
        return None
    said = call_offs(now.text, found)
    meant = [one for call_off in said for one in _meant(call_off, now)]
    if not meant and all(one.of_a_run for one in said):
        return None
    if now.questions and not any(one.outright or _names(one, now) for one in said if meant):
        closes = tuple(asked.id for asked in now.questions)
        return Control(command=Command.DROP, closes=closes) if is_called else None
    is_all = all(one.intent in SILENT or one.question for one in found.requests)
    is_told = is_all and now.addressed and any(one.outright for one in said)
    return _cancel(meant) or (Control(command=Command.CANCEL) if is_told else None)


def _gives_in(now: Situation) -> bool:
    """A colleague objects to the card, and its author answers in a few words and no more."""
    since = list(takewhile(lambda turn: turn.author != RELAY, reversed(now.turns)))
    # After a question, "no, skip it" is about whatever was asked.
    is_asked = any(turn.text.rstrip().endswith("?") for turn in since)
    is_brief = len(since) < len(now.turns) and len(since) <= MAX_TURNS_TO_GIVE_IN
    is_brief &= len(now.text.split()) <= MAX_WORDS_TO_GIVE_IN
    disagrees = re.match(r"(?i)\W*(?:no|nope|nah)\b", now.text)
    return is_brief and not (is_asked or disagrees or now.mentions or now.to_colleague)


def _meant(call_off: CallOff, now: Situation) -> list[WaitingWork]:
    """With no names, the author's last request. Else the work that fits the words best."""
    names, own = _names(call_off, now), _words(call_off.text)
    waiting = [one for one in now.waiting if one.action or not call_off.of_a_run]
    if not names:
        spared = _words(now.text) if _words(now.text) & _SPARING else set()
        last = [one for one in waiting if one.message_id == now.own_last_work]
        return [one for one in last if not spared & _words(one.action)]
    fitting = [
        one
        for one in waiting
        if names <= _words(one.words)
        and (one.here or (call_off.outright and names & _words(one.action)))
    ]
    ranks = [(len(own & _words(one.words)), one.here) for one in fitting]
    return _of_the_newest(
        [one for one, rank in zip(fitting, ranks, strict=True) if rank == max(ranks)]
    )


def _names(call_off: CallOff, now: Situation) -> set[str]:
    """A word of an action's name will do: "don't deploy", for deploy-app."""
    own = _words(call_off.text)
    actions = (
        set() if own & _SPARING else _words(" ".join(one.action for one in now.waiting if one.here))
    )
    return _words(" ".join(call_off.names)) or own & actions


def _of_the_newest(works: Sequence[WaitingWork]) -> list[WaitingWork]:
    return [one for one in works if one.message_id == max(each.message_id for each in works)]


def _cancel(meant: Sequence[WaitingWork]) -> Control | None:
    if not meant:
        return None
    return Control(command=Command.CANCEL, target=meant[-1].message_id, works=tuple(meant))


def _words(text: str) -> set[str]:
    """Without the short ones, which any two texts share."""
    return {
        word.removesuffix("s")
        for word in re.findall(r"[^\W\d_]{3,}|\d+(?:[.:]\d+)*(?:[ap]m)?", text.casefold())
    } - _COMMON
