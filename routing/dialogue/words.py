"""The one vocabulary of yes, no, cancel and thanks."""

import re

from routing.conversations.text import without_call

YES = (
    r"y|yes|yeah|yep|yup|sure|ok(?:ay)?|right|correct|exactly|(?:just )?do (?:it|that)(?: anyway)?"
    r"|do|go (?:ahead|on|for it)|now|that's (?:right|it)|👍|:\+1:"
    r"|(?:that |it )?(?:looks|sounds) (?:good|right|fine)(?: to me)?|that works"
)
NO = r"n|no|nope|nah|don'?t|nothing|not (?:now|yet)|later|all good|that's (?:all|fine)"
CANCEL = (
    r"(?:(?:no|nah|wait|sorry|ok(?:ay)?|hm+),? )*(?:never ?mind|nvm|no thanks|abort|cancel"
    r"|(?:cancel|forget|forget about|scratch|skip|drop|leave|don'?t do) (?:it|that|this)"
    r"|(?:cancel|abort|withdraw|forget) (?:my|the|that|this)(?: last)? request)"
)
THANKS = (
    r"(?:(?:ok(?:ay)?|cool|great|good|nice|perfect|awesome)[,.!]* )?(?:(?:many )?thanks"
    r"|thank (?:you|u)|thx|ty|cheers|got it)(?: (?:a lot|so much|very much|again|all))?"
)
CONFIRM = r"confirm(?:ed)?(?: it| that| this)?"
APPROVE = r"approved?(?: it| that| this)?|lgtm"
REJECT = r"reject(?:ed)?(?: it| that| this)?"
STALLING = (
    r"(?:hang|hold) on|wait|brb|(?:just |give me )?(?:a|one|1) (?:sec|second|min|minute|moment)"
    r"|(?:let me|lemme|i'?ll) (?:check|look|see|ask|think|find out)|checking|good question"
)

MAX_LENGTH = 100
_LEAD = r"(?:[\s,.!:]|(?:oh|ah|actually)\b)*+"
_TAIL = r"(?:[\s,.;!…]|[🙏🙂👍]|:\)|:pray:|(?:thanks|thank you|thx|ty|pls|plz|then|for now)\b)*"
_CALLING_OFF = re.compile(
    rf"{_LEAD}(?:(?:no|wait|sorry|please)\b{_LEAD})*+(?:don'?t|do not|cancel|abort|stop) (.+)"
)
_BREAK = re.compile(r"[,.;!…–—]| - |(?<!cancel) and ")
_POINTING = {"it", "that", "this", "the", "my", "them", "one", "after", "all", "yet", "please"}
_CORRECTION = re.compile(r"\bi meant\b|\bwrong (?:one|ticket|action)\b", re.I)


def says_only(words: str, text: str) -> bool:
    """Whether the text is nothing but these words, with Relay's name and courtesies around."""
    if len(text) > MAX_LENGTH:
        return False
    said = without_call(text.replace(":+1:", "👍")).replace("’", "'")
    whole = rf"{_LEAD}(?:{words})(?:[,.!]? (?:{words})){{0,3}}{_TAIL}"
    return bool(re.fullmatch(whole, said, re.IGNORECASE))


def opens_with(words: str, text: str) -> bool:
    """Whether these words are all of the text's first phrase, as in "never mind, it works"."""
    return says_only(words, _BREAK.split(without_call(text), maxsplit=1)[0])


def is_yes(text: str) -> bool:
    only_please = text.strip(" .!").casefold() == "please"
    return only_please or (says_only(YES, text) and not says_only(THANKS, text))


def called_off(text: str) -> list[str]:
    """The words by which "don't close it" or "cancel the deploy" names what it takes back."""
    if len(text) > MAX_LENGTH:
        return []
    found = _CALLING_OFF.fullmatch(without_call(text).casefold().replace("’", "'"))
    named = [word for word in _words_of(found[1]) if word not in _POINTING] if found else []
    # "Cancel ENG-2" is a request about that ticket.
    return named if named and named[0].isalpha() else []


def calls_off(text: str, request: str) -> bool:
    """Whether it forbids that request, and says nothing that the request did not."""
    named = called_off(text)
    return bool(named) and set(named) <= set(_words_of(request.casefold()))


def _words_of(text: str) -> list[str]:
    return re.findall(r"\w+(?:-\w+)*", text)


def is_correction(text: str) -> bool:
    """Whether it replaces its author's last request, as "sorry, I meant ENG-6" does."""
    return bool(_CORRECTION.search(text)) or is_replacement(text)


def is_replacement(text: str) -> bool:
    """Whether it wants something else altogether."""
    return bool(re.search(r"(?i)\binstead\W*\Z", text)) or opens_with(CANCEL, text)
