"""The table of controls: words that steer Relay itself, and that no model reads."""

import re
from enum import Enum

from routing.conversations.text import without_call
from routing.dialogue import words


class Command(Enum):
    """Each value is the reason that the log gives."""

    HELP = "The author asked what Relay can do."
    SCHEDULED = "The author asked what is scheduled."
    STOP = "The author asked Relay to leave the thread."
    LOGIN = "The author asked for a link to sign in."
    UNDO = "The author typed “undo”. Undoing a change is a request with a decision of its own."
    CONFIRM = "The author confirmed an earlier request in words. Its decision shows what was done."
    CANCEL = "The author asked to cancel an earlier request."
    ASK_AGAIN = "The author asked again for a request that had expired."
    DECIDE = "The author tried to approve or reject in words, which only a button can do."
    DROP = "The author dropped the request that Relay had asked about."


PHRASES = {
    # The empty phrase is a mention with nothing after it.
    Command.HELP: ("help", "help me", "what can you do", "commands", ""),
    Command.SCHEDULED: tuple(
        f"{opening}scheduled"
        for opening in ("what is ", "what's ", "whats ", "anything ", "list ", "")
    ),
    Command.STOP: ("stop", "mute", "be quiet", "leave", "leave this thread", "mute this thread"),
    Command.LOGIN: ("login", "log in", "log me in", "signin", "sign in", "sign me in"),
    Command.UNDO: ("undo", "undo that", "undo it", "undo this"),
    Command.CANCEL: ("cancel",),
}
FOR_OUTSIDERS = (Command.STOP, Command.DROP)
# These work while paused, so that an admin can sign in and cancelled work stays cancelled.
IN_EVERY_MODE = (Command.LOGIN, Command.CANCEL)

_LOGIN_WITH_CODE = re.compile(rf"(?:{'|'.join(PHRASES[Command.LOGIN])}) ([0-9a-f]{{12}})")
_BY_PHRASE = {phrase: command for command, phrases in PHRASES.items() for phrase in phrases}


def named_by(text: str) -> Command | None:
    if tie_code(text):
        return Command.LOGIN
    return _BY_PHRASE.get(without_call(text).casefold().replace("’", "'"))


def tie_code(text: str) -> str:
    """The code in "login CODE", which ties a Slack user to the account that is signed in."""
    found = _LOGIN_WITH_CODE.fullmatch(without_call(text).casefold().replace("`", ""))
    return found[1] if found else ""


def may_overtake(text: str) -> bool:
    """Whether the message need not wait for the conversation's earlier requests to finish."""
    return may_cancel(text) or named_by(text) is Command.HELP


def may_cancel(text: str) -> bool:
    cancels = words.says_only(words.CANCEL, text) or bool(words.called_off(text))
    return cancels or named_by(text) is Command.STOP
