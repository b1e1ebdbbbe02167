"""Which of a question's words ask for something, and which are background or small talk."""

import re

from routing.conversations.text import without_call
from routing.handlers.codebase import terms

GOES_ON = re.compile(r"(?:and|what about|how about|same for)\b|why\W*$", re.IGNORECASE)
POINTS_BACK = re.compile(
    r"\b(?:it|its|those|these|them|they)\b|\b(?:that|this|there)\b(?=\W*$| one\b)"
    r"|\b(?:is|was|does|did|has) (?:that|this)\b(?! (?:week|month|morning|repo))",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(
    r"(?<=[?!])\s+|[.,;:]\s+|\s[-–—]\s|\n|\s(?=(?:because|(?:so|before) (?:i|we))\b)", re.IGNORECASE
)
ASKS = re.compile(
    r"(?:(?:and|but|so|ok|hey|pls|please) )*(?:wh(?:at|o|ere|en|y|ich)|how|any\w*|is|are|was|were"
    r"|do|does|did|has|have|can|could|show|list|tell|give)s?\b|.*\?$",
    re.IGNORECASE,
)
NARROWS = re.compile(r"(?:on|in|for|from|by|since|only|just|about|not|except|i mean)\b", re.I)
# These narrow nothing, whatever the source: how things stand, light verbs, and small talk.
_NEUTRAL_WORDS = """
    status state last latest newest recent recently current currently yet already ok okay good fine
    bad pass fail failure succeed success successful successfully finish complete green red broke
    broken break wrong run running ran wait pending ready happy healthy work happen cause problem

    list went gone got getting been look check seem came coming made making took take turn sitting
    stand hit left manage end ended through off around along far many mine else ever even every
    everything everyone other own same both either ones only kind sort stuff things whole isnt didnt
    hasnt havent arent doesnt wasnt whos hows ve im anymore finally lately wise
    supposed meant

    moment atm rn time idea clue news update hm hmm yo guys folks team lol btw fyi thx plz quickly
    sorry wonder curious ugh wtf hell heck earth damn morning confirm double chance possibly thank
    cheers well yeah yes oh ah um kindly summary rundown detail info
"""
NEUTRAL = frozenset(map(terms.stem, _NEUTRAL_WORDS.split()))


def points_back(text: str) -> bool:
    text = without_call(text)
    return bool(GOES_ON.match(text) or POINTS_BACK.search(text))


def question_in(text: str) -> str:
    """The text less its background, such as "about to release" after "is CI green?"."""
    clauses = [clause.strip() for clause in CLAUSE_END.split(without_call(text))]
    asking = " ".join(filter(ASKS.match, clauses))
    if not asking or POINTS_BACK.search(asking):
        return text
    return ", ".join(one for one in clauses if ASKS.match(one) or NARROWS.match(one))


def is_neutral(word: str) -> bool:
    return terms.stem(word.lower()) in NEUTRAL or word.lower() in terms.FILLER


def is_known(word: str, pattern: str) -> bool:
    """Whether the word is neutral or fits the pattern, even with two of its letters swapped."""
    word = word.lower()
    swapped = (
        word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1)
    )
    return any(is_neutral(meant) or re.fullmatch(pattern, meant) for meant in (word, *swapped))
