"""Deciding what a message is. The first test that applies wins."""

from dataclasses import replace
from itertools import takewhile

from routing.conversations.text import without_call
from routing.dialogue import answers, controls, words
from routing.dialogue.controls import Command
from routing.dialogue.types import Aside, Control, Move, NewRequest, Refusal, Situation
from routing.handlers.plan.revising import OUTRIGHT
from routing.understand.types import RELAY, SILENT, Understanding

MAX_TURNS_TO_GIVE_IN = 4
_NEED_NO_REPLY = (*controls.IN_EVERY_MODE, Command.DROP, Command.STOP)


def interpret(now: Situation) -> Move:
    if now.from_app:
        reason = "Another app or a workflow wrote it. Relay takes requests only from people."
        return Refusal(reason=reason, addressed=False)
    if now.understood and not now.withdrawn:
        return NewRequest(addressed=now.addressed)
    for_relay = now.addressed or (_follows_relay(now) and not now.to_colleague)
    cancel = _cancel(now) if for_relay and not now.tapped else None
    # Cancelling comes before the rate limit, so that it always works.
    if cancel and not now.withdrawn and (now.own_unfinished or now.questions):
        return cancel
    if reason := _why_not_read(now):
        return Refusal(reason=reason, addressed=now.addressed and not now.withdrawn)
    # Relay may have asked about a failed attempt to amend the card, which still waits.
    presses = for_relay and words.says_only(f"{words.CONFIRM}|{words.APPROVE}", now.text)
    if presses and now.questions and not now.tapped and (control := _about_a_card(now)):
        is_confirmed = control.command is Command.CONFIRM
        return replace(control, closes=tuple(one.id for one in now.questions if is_confirmed))
    if now.questions:
        if move := answers.interpret(now):
            counts = now.live or (isinstance(move, Control) and move.command in _NEED_NO_REPLY)
            return (
                move if counts else Aside(reason="Relay was not live, so its question stays open.")
            )
        if not now.to_colleague:  # There, it may be a new request to that person.
            return Aside(reason="It does not answer Relay's question, which stays open.")
    elif now.tapped:
        return Refusal(reason="That question has been answered already.")
    elif for_relay and (control := cancel or _about_a_card(now) or _named(now)):
        return control
    return _new_request(now)


def may_withdraw(text: str, found: Understanding) -> bool:
    """Whether a message with no request of its own says no, in more words than a control has."""
    is_silent = all(one.intent in SILENT for one in found.requests)
    says_no = is_silent and words.opens_with(f"{words.CANCEL}|{words.REFUSAL}", text)
    return (found.takes_back or says_no) and "?" not in text


def withdrawal(now: Situation, found: Understanding) -> Control | None:
    """What such a message takes back: the author's last request, if that still waits."""
    # A colleague objects, and the author gives in.
    recent = any(turn.author == RELAY for turn in now.turns[-MAX_TURNS_TO_GIVE_IN:])
    gives_in = recent and words.ends_with(words.CANCEL, now.text) and not now.mentions
    if not (now.addressed or ((gives_in or _follows_relay(now)) and not now.to_colleague)):
        return None
    if now.questions:
        return Control(command=Command.DROP, closes=tuple(asked.id for asked in now.questions))
    last = now.own_last_answered
    # "Don't add a test" changes a plan, and does not end it.
    cards = [one for one in now.cards if one.message_id == last and not one.expired]
    waits = any(not one.is_plan for one in cards) or last in now.own_waiting
    is_plain = found.takes_back or words.opens_with(words.CANCEL, now.text)
    if last and waits and (is_plain or any(one.confirmable for one in cards)):
        return Control(command=Command.CANCEL, target=last)
    return None


def _why_not_read(now: Situation) -> str:
    if now.withdrawn:
        return "Its author took it back before Relay had read it."
    if len(now.text) > now.max_length:
        return f"I read messages of up to {now.max_length:,} characters. That one is longer."
    if now.muted and not now.addressed:
        return "Relay was asked to leave this thread."
    if not (now.addressed or now.to_colleague):
        return "Relay has not spoken in this thread." if now.uninvited else ""
    if now.sent_this_minute >= now.max_per_minute:
        return f"I take {now.max_per_minute} requests a minute from one person. Try again soon."
    return ""


def _follows_relay(now: Situation) -> bool:
    """Whether nobody but the author has spoken since Relay did."""
    since = takewhile(lambda turn: turn.author != RELAY, reversed(now.turns))
    in_thread = bool(now.turns or now.own_unfinished)
    return in_thread and all(turn.author == now.author or turn.from_app for turn in since)


def _named(now: Situation) -> Control | None:
    command = controls.named_by(now.text)
    is_blank = not without_call(now.text)
    return Control(command=command) if command and (now.addressed or not is_blank) else None


def _cancel(now: Situation) -> Control | None:
    if "?" in now.text:
        return None
    if not words.says_only(words.CANCEL, now.text):
        named = [one for one, text in now.own_waiting.items() if words.calls_off(now.text, text)]
        # Before Relay has answered, "stop" cannot mean that it talks too much.
        if now.own_unanswered and without_call(now.text).casefold() == "stop":
            named.append(now.own_unanswered)
        return Control(command=Command.CANCEL, target=max(named)) if named else None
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


def _about_a_card(now: Situation) -> Control | None:
    """Words in place of a card's button, such as "yes" under one that asks for it."""
    text = now.text
    if "?" in text or not now.cards:
        return None
    if words.says_only("ask again", text):
        expired = [card for card in now.cards if card.expired and card.own]
        return Control(command=Command.ASK_AGAIN, target=expired[-1].id) if expired else None
    meant = [card for card in now.cards if not card.expired]
    if not words.says_only(f"{words.CONFIRM}|{words.APPROVE}|{words.REJECT}", text):
        meant = [card for card in meant if card.message_id == now.last_answered]
        confirmable = [card for card in meant if card.own and card.confirmable]
        own = [card for card in meant if card.own and not card.is_plan]
        if own and controls.named_by(text) is Command.UNDO:
            return Control(command=Command.CANCEL, target=own[-1].message_id)
        if confirmable and words.says_only(words.NO, text):
            return Control(command=Command.CANCEL, target=confirmable[-1].message_id)
        if not words.is_yes(text):
            return None
        meant = meant if now.addressed else confirmable
    confirmable = [card for card in meant if card.own and card.confirmable]
    # A yes that reached Relay late may have been typed before there was a card to read.
    if confirmable and not (now.late or words.says_only(words.REJECT, text)):
        newest = confirmable[-1].message_id
        first = next(card for card in confirmable if card.message_id == newest)
        return Control(command=Command.CONFIRM, target=first.id)
    return Control(command=Command.DECIDE) if meant else None


def _new_request(now: Situation) -> NewRequest:
    request = NewRequest(addressed=now.addressed, follows=now.own_last_answered)
    plan_waits = any(card.is_plan and not card.expired for card in now.cards)
    if plan_waits and OUTRIGHT.match(without_call(now.text)):
        return replace(request, addressed=True, changes_plan=True)
    if words.is_correction(now.text):
        return replace(request, replaces=now.own_last_answered)
    return request
