"""Words that turn a command into something else: its opposite, a plan for later, or talk of it."""

import re
from bisect import bisect_right
from enum import Enum, auto
from functools import cached_property

from routing.understand.grammar.words import (
    ASKING,
    COURTESY,
    END,
    OPENING,
    QUOTED,
    SEPARATOR,
    pattern,
    skip,
)

REACH = 300  # How far on either side of a command its sentence is read.


class Hedge(Enum):
    NEGATION = auto()
    CONDITION = auto()
    QUOTATION = auto()
    QUESTION = auto()
    REPORT = auto()
    MENTION = auto()  # A saved action is named, and no word asks for it.


WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|satur|sun)(?:day)?"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_SPAN = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|sprint|cycle|bit|while)s?"
IF = (
    r"if|iff|unless|provided|providing|assuming|supposing|(?:as|so) long as|in case|in the event"
    r"|on condition|depending|subject to|contingent|conditional on|only (?:when|after|once|with)"
    r"|on (?:\w+'s )?(?:approval|success|merge|green|completion|sign-?off|confirmation|go-ahead)"
    r"|(?:with|w/) \w+'s (?:ok|approval|blessing)|in theory"
    r"|should (?:the|it|ci|they|he|she|you|nobody|no one)"
)
WHEN = (
    r"when|whenever|once(?! again| more)|after|afterwards?|until|till|til|before|as soon as|upon"
    r"|pending|while|the (?:moment|minute)|following the"
)
LATER_WORD = (
    r"tomm?orr?ow|2morr?ow|tmrw?|toni(?:ght|te)|\d{1,2}(?::\d\d)?[ap]m"
    r"|post[\s-](?:launch|deploy|release|merge)|later|eventually|some ?(?:time|day)|soon|overnight"
    r"|eod|eow|noon"
    rf"|midnight|daily|nightly|weekly|hourly|{WEEKDAY}"
)
LATER = (
    rf"{LATER_WORD}|{MONTH} \d{{1,2}}|\d{{4}}-\d\d-\d\d"
    rf"|(?:next|every|each) (?:{_SPAN}|morning|night|time|year|quarter|release)"
    rf"|this (?:afternoon|evening|weekend)|in the (?:morning|afternoon|evening|future)"
    rf"|in (?:an?|\d+|a (?:few|couple(?: of)?)|half an|two|three|five|ten) ?(?:{_SPAN}|[mhd])"
    r"|at \d{1,2}(?::\d\d)? ?(?:am|pm)?|end of (?:the )?(?:day|week|month|sprint)"
)
RETRACTION = (
    r"never ?mind|nvm|(?:just|only) (?:kidding|joking)|jk|j/k|(?:scratch|ignore|forget) "
    r"(?:that|this|it)(?= ?[,.!)]|\s*+$)|cancel that|on second thoughts?|changed my mind"
    r"|(?:actually|wait|but|please),? (?:no|don'?t|do not|not|wait)|no,? (?:wait|don'?t)"
    r"|not (?:yet|now|really|today|right now)|hold (?:on|off)|or (?:maybe )?not|except"
    r"|(?:don'?t|do not) (?:post|send|create|file|add) (?:it|that|this)(?: yet)?"
    r"|(?:actually,? )?hold that|(?:don'?t|do not) (?:actually|really|do)|"
    r"(?:not|no|nah|nope|/s|❌|don'?t|do not|wait)(?=[.!]*+\s*+$)"
)
DOUBT = (
    r"maybe|perhaps|possibly|probably|i (?:guess|suppose|wish)|just curious|or something"
    r"|hypothetically"
)
HEARSAY = (
    r"(?:is|was|that's) what|said|says|told|wrote|typed|asked|according to|for example"
    r"|(?:is|as) an example|would (?:do|be|work)|(?:didn'?t|did not) (?:work|do)|did nothing"
    r"|(?:is|was|'s) (?:not|never) what|(?:good|bad|terrible) (?:idea|call)|a mistake|the "
    r"(?:syntax|command)"
)
_NOT = (
    r"not|never|no|cannot|\w+n't|dont|didnt|doesnt|cant|wont|shouldnt|without|avoid|stop|refrain"
    r"|hold off|instead of|rather than|nobody|neither|nor|skip|abort|cancel|kill|halt|revert"
    r"|roll ?back|forget|undo|too early"
    r"|(?<!the\s)(?<!on\s)(?:hold|pause|postpone|delay|freeze)"
)
_FORBIDS = r"don'?t|do not|never|under no|by no means|in no|(?:should|must) ?n[o']?t"
_CONTRAST = r"just|but|instead|only|simply"
_ASKS_ABOUT = (
    r"did|didn't|does|should(?:n't)?|shall|why|how|what|what's|whats|who|who's|which|where|is|isn't"
    r"|was|were|has|have|had|are|am|any idea|wonder(?:ing)?|when (?:did|do|will|was|is|should)"
    r"|(?!(?:can|could|may) i (?:please )?(?:get|have) an? )"
    r"(?:do|can|could|may|would|will) (?:i|it|that|this|they|he|she|anyone)|do (?:we|you)"
    r"|i wonder|(?:tell me|explain|show me) (?:how|why|what|whether)"
)
_SUBJECT = r"i|we|you|he|she|they|someone|somebody"
_REPORTS = (
    rf"(?:(?<!can\s)(?<!could\s)\b(?:{_SUBJECT})"
    r"(?:'ll|'ve|'d| have| had| just| already| usually| always)*+|\bi can"
    r"|\b(?:will|gonna|already|did|ran|has|let me|lemme|(?!(?:we|you|i|relay)\b)\w+ should"
    r"|(?:going|about|tried|trying|used|planning|unable|failed|tempted|wants"
    r"|(?:tell|ask|get) @?\w+) to))"
    r"(?: (?:just|now|also|probably|go|then))?\s*+$"
    r"|\b(?:said|says?|saying|told|wrote|writes?|typed?|typing|asked|suggested|tried|e\.g"
    r"|for example|the command)\b"
)
_TALKED_OF = (
    r" (?:is|was|would|seems|sounds|(?:(?:has|just|still) )?(?:fail(?:ed|s)|broke|passed|succeeded"
    r"|finished|went|keeps|timed out))\b"
)
_PAST = r"yesterday|earlier|last (?:night|week)|ago"
_SENTENCE_END = re.compile(r"[.!?](?=\s)|\n")
_CLAUSE_END = re.compile(r"[,;:(—]|\s-\s|\s(?:but|so)\s", re.IGNORECASE)


def has(words: str, text: str) -> bool:
    return pattern(rf"(?<![\w'-])(?:{words})(?![\w'-])").search(text) is not None


def opens_with(words: str, text: str) -> bool:
    return pattern(rf"{OPENING}(?:{words})(?![\w'-])").match(text) is not None


class Hedges:
    """Reads the surroundings of the commands in one message, in bounded time for each."""

    def __init__(self, text: str) -> None:
        self._text = text

    def around(self, start: int, end: int) -> Hedge | None:
        """What keeps the words from `start` to `end` from being a request for right now."""
        if self._is_quoted(start):
            return Hedge.QUOTATION
        earlier = _without_courtesy(self._text[max(0, start - REACH) : start])
        later = _without_courtesy(self._text[end : end + REACH])
        before = self._sentence_before(start)
        after = _SENTENCE_END.split(later)[0]
        clauses = _CLAUSE_END.split(before)
        # In "is it safe, you think, to close ENG-4?" the last clause asks nothing.
        asks_aside = opens_with(_ASKS_ABOUT, before) and _ends_in_a_question_mark(later)
        if asks_aside or opens_with(_ASKS_ABOUT, clauses[-1]):
            return Hedge.QUESTION
        if has(_NOT, clauses[-1]) or _forbids(before) or self._last_retraction >= end:
            return Hedge.NEGATION
        reason = pattern(r"\b(?:because|since)\b").split(after)[0]
        if (
            has(IF, earlier)
            or self._last_condition >= end
            or any(opens_with(f"(?:on |at |by )?(?:{WHEN}|{LATER})", part) for part in clauses)
            or has(f"{WHEN}|{LATER}", reason)
            or any(
                opens_with(f"(?:but |do it |wait )*(?:{WHEN}|{LATER})", part)
                for part in _SENTENCE_END.split(later)[1:]
            )
            or has("wait (?:for|until|till)|remind", earlier + " " + later)
        ):
            return Hedge.CONDITION
        if (
            skip(_TALKED_OF, after, 0) is not None
            or pattern(_REPORTS).search(before.rpartition(" so ")[2])
            or has(HEARSAY, reason)
            or has(_PAST, pattern(r", (?:it|they) w").split(reason)[0])
        ):
            return Hedge.REPORT
        return None

    def forbids(self, start: int) -> bool:
        """Whether a "don't" or "never" governs the verb that starts here."""
        return _forbids(self._sentence_before(start))

    def is_imperative(self, start: int, end: int) -> bool:
        """Whether these words are a whole clause that opens with its verb, politeness aside."""
        before, later = self._sentence_before(start), self._text[end : end + REACH]
        lead_in = pattern(r"\b(?:and|then)\b").split(_CLAUSE_END.split(before)[-1])[-1]
        asks = has(f"{ASKING}|please|pls|plz", self._text[max(0, start - REACH) : end + REACH])
        sentence = before + " " + _SENTENCE_END.split(later)[0]
        return (
            pattern(OPENING).fullmatch(lead_in) is not None
            and skip(rf"{END}|{SEPARATOR}| (?:because|since|so)\b", later, 0) is not None
            and (asks or not _ends_in_a_question_mark(later))
            and not has(DOUBT, sentence)
            and skip(r"\s*+\w+:", before, 0) is None  # "Bo: close ENG-4" is Bo's, or for Bo.
        )

    def _sentence_before(self, start: int) -> str:
        return _SENTENCE_END.split(_without_courtesy(self._text[max(0, start - REACH) : start]))[-1]

    def _is_quoted(self, position: int) -> bool:
        return bisect_right(self._quotation_edges, position) % 2 == 1

    @cached_property
    def _quotation_edges(self) -> list[int]:
        quotation = (
            rf"(?m:^[^\S\n]*+(?:>|&gt;).*+)|```(?s:.*?)(?:```|\Z)|(?<!\w){QUOTED}|~[^~\n]++~"
        )
        return [edge for found in pattern(quotation).finditer(self._text) for edge in found.span()]

    @cached_property
    def _last_retraction(self) -> int:
        return _last(RETRACTION, self._text)

    @cached_property
    def _last_condition(self) -> int:
        return _last(rf"(?!{COURTESY})(?:{IF})", self._text)


def _last(words: str, text: str) -> int:
    matches = pattern(rf"(?<![\w'-])(?:{words})(?![\w'-])").finditer(text)
    return max((found.start() for found in matches), default=-1)


def _without_courtesy(text: str) -> str:
    return pattern(rf"\b(?:(?:don'?t|do not) forget to|{COURTESY}|{ASKING})\b").sub("", text)


def _ends_in_a_question_mark(text: str) -> bool:
    ending = _SENTENCE_END.search(text + " ")
    return ending is not None and ending[0] == "?"


def _forbids(before: str) -> bool:
    """A "don't" holds to the end of its sentence, or to a "just" or "but" in a later clause."""
    forbidden_at = _last(_FORBIDS, before)
    if forbidden_at < 0:
        return False
    _, *later_clauses = re.split(r"[,;—]|\s-\s|\s(?=but\s)", before[forbidden_at:])
    return not has(_CONTRAST, " ".join(later_clauses))
