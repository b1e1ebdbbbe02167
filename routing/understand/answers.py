"""What the author's answer to one of Relay's questions says."""

import re

from routing.router import Intent
from routing.understand.grammar.words import END, OPENING, pattern, plain

_YES = (
    r"y|yes|yeah|yep|yup|sure|ok(?:ay)?|right|correct|exactly|(?:just )?do (?:it|that)(?: anyway)?"
    r"|go (?:ahead|on|for it)|please(?: do)?|now|that one|that's (?:right|it)|👍|:\+1:"
)
_NO = (
    r"n|no|nope|nah|never ?mind|nvm|cancel(?: that)?|forget (?:it|that|about it)|nothing|stop"
    r"|leave it|not (?:now|yet)|neither|none(?: of (?:them|those))?|don'?t|skip it|later|all good"
)
_THANKS = r"thanks|thank you|thx|ty|cheers|got it|(?:ok|okay|cool|great|good),? thanks"
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_INTENT_WORDS = {
    Intent.QUESTION: r"answer|question|asking|explain|explanation|info(?:rmation)?",
    Intent.CODE_TASK: r"code|coding|plan|pr|pull request",
    Intent.PM_ACTION: r"tickets?|tracker|linear|click ?up",
    Intent.RUN_ACTION: r"action|run",
}
_FILLER = r"(?:(?:an?|the|it|it's|my|i|just|only|want|meant?|was|saved|change|make|do|in|to|on) )*"


def _is(words: str, answer: str) -> bool:
    lead = r"(?:[\s,.!]|(?:oh|ah|actually|relay)\b)*+"
    said = rf"{lead}(?:{words})(?:[,.!]? (?:{words})){{0,3}}{END}"
    return pattern(said).match(plain(answer)) is not None


def is_yes(answer: str) -> bool:
    return _is(_YES, answer) and not _is(_THANKS, answer)


def calls_it_off(answer: str) -> bool:
    return _is(f"{_NO}|{_THANKS}", answer)


def spelt_out(question: str, answer: str) -> str:
    """An answer such as "2" or "the first one" as the words of that choice in the question."""
    choices = re.findall(r"^\s*\d[.)] (.+)$", question, re.MULTILINE)
    for index, choice in enumerate(choices[: len(_ORDINALS)]):
        if _is(rf"(?:the |option |number |#)?(?:{index + 1}|{_ORDINALS[index]})(?: one)?", answer):
            return choice
    return answer


def chosen_intent(answer: str) -> Intent | None:
    """The kind of request that an answer such as "a code change" picks."""
    for intent, words in _INTENT_WORDS.items():
        choice = rf"{OPENING}(?:{_FILLER}(?:{words}) ?){{1,3}}(?:change|task|it|one)?{END}"
        if pattern(choice).match(plain(answer)):
            return intent
    return None
