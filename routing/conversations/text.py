"""What is done to a message's text before it is stored, and what code reads off it."""

import re

from integrations import tokens
from integrations.json_body import UNSTORABLE

MASK = "[secret removed]"

_OPENING = r"\A\W{0,5}(?:(?:hey|hi|hello|ok|okay|yo)\W{1,3})?"
_NAME = rf"{_OPENING}relay(?![\w/'’-])"
# What follows the name when people talk about Relay, as in "Relay seems slow today".
_ABOUT_IT = (
    r" (?:seems|keeps|said|says|told|thinks|looks|works|went|broke|just \w+ed|(?:is|was|does|did"
    r"|ca|wo)n['’]?t|(?:is|was) (?:so|really|very|down|slow|broken|great|being|not|still|back))\b"
)
_CALLS_RELAY = re.compile(rf"(?<![\w./])@relay(?![\w/-])|{_NAME}(?!{_ABOUT_IT})", re.IGNORECASE)
_OPENING_CALL = re.compile(rf"{_NAME}[\s,:]*", re.IGNORECASE)
_CALL = re.compile(rf"{_NAME}|@relay\b|\bplease\b", re.IGNORECASE)


def clean(text: str) -> str:
    """Mask pasted credentials, and drop the characters that a database cannot hold."""
    return tokens.hide(UNSTORABLE.sub("", text), MASK)


def calls_relay(text: str) -> bool:
    """Whether the text mentions Relay, or opens with its name."""
    return bool(_CALLS_RELAY.search(text))


def with_usual_name(text: str, bot_name: str) -> str:
    """Where a team has renamed the bot, read a call by that name as a call to Relay."""
    if bot_name.casefold() in ("", "relay"):
        return text
    call = rf"({_OPENING}|(?<![\w./])@){re.escape(bot_name)}(?![\w/'’-])"
    return re.sub(call, r"\1Relay", text, flags=re.IGNORECASE)


def without_call(text: str) -> str:
    """The text less Relay's name, "please", and the quotes and punctuation around it."""
    return " ".join(_CALL.sub(" ", text).split()).strip(" ,:;.!?`*\"'“”‘’")


def without_opening_call(text: str) -> str:
    """The text as typed, less the "@Relay" that it may open with."""
    return _OPENING_CALL.sub("", text).strip()
