"""Deciding what a message is. The first test that applies wins."""

from dataclasses import replace

from routing.conversations.text import without_call
from routing.dialogue import answers, cancelling, controls, words
from routing.dialogue.controls import Command
from routing.dialogue.types import Aside, Control, Move, NewRequest, Refusal, Situation
from routing.handlers.plan.revising import OUTRIGHT

_NEED_NO_REPLY = (*controls.IN_EVERY_MODE, Command.DROP, Command.STOP)


def interpret(now: Situation) -> Move:
    if now.from_app:
        reason = "Another app or a workflow wrote it. Relay takes requests only from people."
        return Refusal(reason=reason, addressed=False)
    if now.understood and not now.withdrawn:
        return NewRequest(addressed=now.addressed)
    for_relay = now.is_for_relay
    cancel = cancelling.in_set_words(now) if for_relay and not now.tapped else None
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


def _named(now: Situation) -> Control | None:
    command = controls.named_by(now.text)
    is_blank = not without_call(now.text)
    return Control(command=command) if command and (now.addressed or not is_blank) else None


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
    request = NewRequest(addressed=now.addressed)
    plan_waits = any(card.is_plan and not card.expired for card in now.cards)
    if plan_waits and OUTRIGHT.match(without_call(now.text)):
        return replace(request, addressed=True, changes_plan=True)
    if words.is_correction(now.text):
        return replace(request, replaces=now.own_last_answered)
    return request
