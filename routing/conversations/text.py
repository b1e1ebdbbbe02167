"""What is done to a message's text before it is stored, and what code reads off it."""

import re

from integrations import tokens

MASK = "[secret removed]"

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CALLS_RELAY = re.compile(
    r"(?<![\w./])@relay(?![\w/-])|\A\W{0,5}(?:(?:hey|hi|hello|ok|okay|yo)\W{1,3})?relay(?![\w/'’-])",
    re.IGNORECASE,
)
_CALL = re.compile(r"\A\W*(?:(?:hey|hi|ok|okay)\W+)?relay\b|@relay\b|\bplease\b", re.IGNORECASE)


def clean(text: str) -> str:
    """Mask pasted credentials, and drop the characters that a database cannot hold."""
    return tokens.hide(_UNSTORABLE.sub("", text), MASK)


def calls_relay(text: str) -> bool:
    """Whether the text mentions Relay, or opens with its name."""
    return bool(_CALLS_RELAY.search(text))


def without_call(text: str) -> str:
    """The text less Relay's name, "please", and the quotes and punctuation around it."""
    return " ".join(_CALL.sub(" ", text).split()).strip(" ,:;.!?`*\"'“”‘’")
