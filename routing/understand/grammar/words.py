"""The small words around a command: greetings, politeness, mentions and quotation marks."""

import re
from functools import lru_cache

# One character for one, so that a position in the plain text is also one in the author's.
_PLAIN = str.maketrans("‘’‚´ʼ“”„«»‐‑–−\u00a0\u202f\u200b：，？", "'''''\"\"\"\"\"----   :,?")

MENTION = r"@relay\b(?!['.-]\w)"
QUOTED = r"""(?:"[^"]{1,10000}+"|`[^`]{1,10000}+`|'(?:[^'\n]|(?<=\w)'(?=\w)){1,1000}+'(?!\w))"""

_PLEASE = r"please|pls|plz|plse|pleas|kindly"
_AT_LEISURE = (
    r"when(?:ever)? (?:you|u) can"
    r"|(?:when(?:ever)?|if) (?:you|u) (?:get|have) (?:a |the )?(?:chance|second|sec|moment|minute)"
    r"|if (?:you|u) (?:can|could|would|don'?t mind)(?= ?[,.!?]|\s*+$| please)|if possible"
)
# Relay reports every result anyway, so this "when" or "if" holds nothing back.
_REPORT_BACK = (
    r"(?:and |then )?(?:let (?:me|us) know|lmk|(?:tell|ping) me) (?:how it goes|the results?"
    r"|(?:when|once|if|whether) (?:(?:it|they|you)(?:'s|'re| is| are)? )?"
    r"(?:done|finishe[sd]|pass(?:es)?|fails?))(?!,? (?!thank|please|pls)\w)"
)
COURTESY = (
    rf"(?:{_PLEASE}|{_AT_LEISURE}|{_REPORT_BACK}|(?:right )?now|right away|for (?:me|us|now))"
)
ASKING = (
    r"(?:can|could|would|will|cud) (?:you|u|ya)(?: be able to)?"
    r"|i(?:'d| would)? (?:like|need|want) (?:you|u) to|(?:do|would) you mind"
)
_OPENERS = (
    rf"{_PLEASE}|{_AT_LEISURE}|{ASKING}|go ahead and|(?:don'?t|do not) forget to|be sure to"
    r"|hey(?: there)?|hi(?: there)?|hello|yo|(?:good )?(?:morning|afternoon)|relay|ok(?:ay)?|kk?"
    r"|alright|great|cool|nice|perfect|thanks|thank you|thx|ty|yes|yep|yeah|sure|oh|oops|sorry"
    r"|actually|now|just|also|and|then|so|next|quickly|(?:no|nope)(?=[,.!])"
)
_CLOSERS = (
    rf"{COURTESY}|(?:many )?thanks(?: a lot| so much| in advance)?|thank (?:you|u)|thx|ty|tia"
    r"|cheers|relay|too|as well|instead|again|asap|real quick|quickly|then|(?:will|would) you"
)
_EMOJI = r":(?:pray|\w*smil\w+|\+1|thumbsup|rocket|ship|tada|wave):|[🙏🙂😊👍🚀🎉👋]|:\)"

OPENING = rf"(?:[\s,.:;!*•—-]|{_EMOJI}|\d{{1,2}}[.)]\s|(?:{_OPENERS})(?![\w'-]))*+"
CLOSING = rf"(?:{_EMOJI}|[\s,.;!?*…—-]|(?:{_CLOSERS})(?![\w'-])){{0,60}}+"
_JOINT = r"(?:[,;&+\n]|[.!?](?=\s)|(?<=\s)(?:and|then|plus|with(?: the| an?)?(?= comment\b))(?=\s))"
# Between two commands. It holds a joint, so "close ENG-1 close ENG-2" is not two.
SEPARATOR = rf"(?:[^\S\n]|(?:{_PLEASE})\b){{0,20}}+{_JOINT}{OPENING}"
END = rf"{CLOSING}\s*+\Z"


def plain(text: str) -> str:
    """The text with plain punctuation, and with blanks in place of each mention of Relay."""
    return pattern(f"{MENTION}[,:]?").sub(lambda found: " " * len(found[0]), text.translate(_PLAIN))


@lru_cache(maxsize=2048)  # Bounded, since some templates hold a workspace's names.
def pattern(template: str) -> re.Pattern[str]:
    """In a template, a space stands for any run of white space."""
    return re.compile(template.replace(" ", r"(?:\s++)"), re.IGNORECASE)


def skip(template: str, text: str, position: int) -> int | None:
    """Where the template ends, if it stands at this position."""
    found = pattern(template).match(text, position)
    return found.end() if found else None


def is_quoted(words: str) -> bool:
    return pattern(QUOTED).fullmatch(plain(words)) is not None


def unquoted(words: str) -> str:
    return words[1:-1].strip() if is_quoted(words) else words


def tidy(words: str) -> str:
    """A short value as the author wrote it, without quotation marks or stray spaces."""
    return " ".join(unquoted(words.strip()).split())
