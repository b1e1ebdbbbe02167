"""What is done to a message's text before it is stored, and what code reads off it."""

import re

MASK = "[secret removed]"

_SECRET = re.compile(
    r"""
    \b(?:xox[a-z](?:\.xox[a-z])?-|xapp-|sk-ant-|sk-proj-|glpat-)[\w.-]{8,}
    | \b(?:gh[opsur]_|github_pat_|lin_(?:api|oauth|wh)_|[rs]k_(?:live|test)_|npm_)[\w.-]{16,}
    | \bpk_\d+_\w{8,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
    | \bAIza[\w-]{30,}
    | (?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
    | (?<=hooks\.slack\.com/services/)[\w/]{16,}
    | (?<=[Bb]earer\ )[\w.~+/=-]{20,}
    | -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY-----.*?(?:-----END\ [A-Z ]{0,20}PRIVATE\ KEY-----|\Z)
    """,
    re.VERBOSE | re.DOTALL,
)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{1,100}:)[^\s/@]{1,200}(?=@)")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CALLS_RELAY = re.compile(
    r"(?<![\w./])@relay(?![\w/-])|\A\W{0,5}(?:(?:hey|hi|hello|ok|okay|yo)\W{1,3})?relay(?![\w/'’-])",
    re.IGNORECASE,
)
_CALL = re.compile(r"\A\W*(?:(?:hey|hi|ok|okay)\W+)?relay\b|@relay\b|\bplease\b", re.IGNORECASE)


def clean(text: str) -> str:
    """Mask pasted credentials, and drop the characters that a database cannot hold."""
    text = _SECRET.sub(MASK, _UNSTORABLE.sub("", text))
    return _URL_PASSWORD.sub(rf"\1{MASK}", text)


def calls_relay(text: str) -> bool:
    """Whether the text mentions Relay, or opens with its name."""
    return bool(_CALLS_RELAY.search(text))


def without_call(text: str) -> str:
    """The text less Relay's name, "please", and the quotes and punctuation around it."""
    return " ".join(_CALL.sub(" ", text).split()).strip(" ,:;.!?`*\"'“”‘’")
