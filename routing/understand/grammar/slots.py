"""The parts that commands are made of, as pieces of a pattern."""

import re

from routing.understand.grammar.hedges import IF, LATER_WORD, MONTH, WEEKDAY, WHEN
from routing.understand.grammar.words import QUOTED, pattern, tidy

MAX_TICKETS = 200
EDGE = r"(?![\w-]|'(?!s\b)\w)"

# A name made of these words would swallow the rest of the sentence, and any hedge in it.
_NEVER_IN_A_NAME = (
    rf"{IF}|{WHEN}|{LATER_WORD}|every|each|today|yesterday|and|or|but|then|plus|to|as|so|by|at|on"
    r"|in|of|for|from"
    r"|with|without|because|since|except|than|not|no|never|maybe|perhaps|probably|possibly|only|yet"
    r"|\w+n't|dont|is|was|are|were|be|been|has|had|did|does|will|would|should|could|can|may|might"
    r"|i|we|you|he|she|they|it|him|her|them|this|that|these|those|who|which|what|why|how|the|an?"
    r"|my|his|their|said|says|please|pls|plz|thanks|thx|ty|now|too|again|instead|asap|already|also|next|due"
    r"|such|some|any|each|appropriate(?:ly)?|relevant|similar|related|yourself"
    r"|jk|nvm|nah|nope|per|lol|right|failed|worked|works|relay|someone|somebody|whoever"
)
WORD = rf"(?!(?:{_NEVER_IN_A_NAME}){EDGE})\w(?:[\w/-]|[.':](?=\w)){{0,60}}+"

NOUN = r"(?:ticket|issue|task|bug|story|card)"
NOUNS = r"(?:tickets|issues|tasks|bugs|stories|cards)"
TRACKER = r"(?:linear|click ?up)"
_NOT_A_TEAM = r"utf|sha|iso|gpt|cve|rfc|pr|mr|x86|python|node|pep|http|tls|aes|base|top|step|line"
_KEY = rf"(?!(?:{_NOT_A_TEAM})-)[a-z][a-z0-9]{{0,9}}-\d{{1,9}}"
_URL = (
    r"https?://(?:linear\.app/[\w-]+/issue|app\.clickup\.com/t)/"
    r"(?:[\w/%=&#-]|[.?:+~](?=\w)){1,400}+"
)
# Bare, a ClickUp id has a letter that no commit hash could have.
_CLICKUP = r"cu-[a-z0-9]{3,12}|#(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{3,12}|86(?=\w*[g-z])[a-z0-9]{5,8}"
REFERENCE = rf"(?:{_URL}|{_CLICKUP}|{_KEY}){EDGE}"
_SPACED_KEY = rf"(?-i:(?!(?i:{_NOT_A_TEAM})\b)[A-Z]{{2,5}})[^\S\n]?\d{{1,6}}"
_ONE = (
    rf"(?:(?:the )?(?:{TRACKER} )?(?:{NOUNS}|{NOUN}) )?\*?[`\"'<*#]?"
    rf"(?:{REFERENCE}|{_SPACED_KEY}{EDGE})(?:\*\*|[`\">*]|'(?!\w))?(?: \({_URL}\))?"
    rf"|(?:{TRACKER} )?(?:ticket|task) #?(?=[a-z]*\d)[a-z0-9]{{1,12}}{EDGE}"
)
_AND = r"(?:,? (?:and|&|\+) | ?[,/] ?| )"
_RANGE = r"(?: (?:through|thru|to) | ?\.\.\.? ?)"
_NUMBER = rf"\d{{1,6}}{EDGE}"
_MORE = rf"(?:{_AND}|{_RANGE})(?:{_ONE})|(?:,? (?:and|&) | ?, ?| (?:through|thru) ){_NUMBER}"
LISTED = rf"(?:both )?(?:{_ONE})(?:{_MORE}){{0,{MAX_TICKETS}}}"
IT = rf"(?:(?:this|that|the) (?:{NOUN}|one)|it|this|that){EDGE}"
THEM = (
    r"(?:(?:all|both) of (?:them|those|these)|them(?: all| both)?|both|(?:those|these)"
    rf"(?: {NOUNS})?){EDGE}"
)
DESCRIBED = rf"(?:the|that|my) (?:{NOUN} about(?: {WORD}){{1,4}}|(?:{WORD} ){{1,4}}{NOUN}){EDGE}"

KNOWN_STATUS = (
    r"(?:done|closed?|complete(?:d)?|finished|resolved|fixed|(?:re-?)?open(?:ed)?|to[\s-]?do"
    r"|backlog"
    r"|triage|in[\s-]progress|wip|started|not started|(?:in )?(?:code )?review|blocked|on hold"
    r"|cancell?ed|won'?t ?(?:fix|do)|not planned|duplicate|(?:in )?(?:qa|testing)"
    rf"|(?:ready|waiting) (?:for|to|on) {WORD}){EDGE}"
)
STATUS = rf"(?:{QUOTED}|{KNOWN_STATUS}|(?!{KNOWN_STATUS})(?:in )?{WORD}(?: {WORD}){{0,2}})"
LEVEL = rf"(?:urgent|critical|highest|high|medium|med|normal|lowest|low|p[0-4]){EDGE}"
PRIORITY_WORD = r"(?:priority|prio|pri)"
PERSON = (
    rf"(?:(?:me|myself|nobody|no[\s-]one){EDGE}|[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+"
    rf"|(?:@(?!relay\b)\w(?:[\w-]|[.'](?=\w)){{0,60}}+|(?-i:Will|May)\b|{WORD})(?: {WORD}){{0,2}})"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = (
    r"(?:(?:today|yesterday|tomorrow|tmrw?|tonight|eod|eow|(?:the )?end of (?:the |this |next )?"
    r"(?:day|week|month)"
    rf"|(?:(?:this|next) )?{WEEKDAY}|(?:this|next) (?:week|month)"
    r"|in (?:an?|\d{1,3}|one|two|three|four) (?:day|week|month)s?"
    rf"|(?:{MONTH}\.? {_DAY}|(?:the )?{_DAY}(?: of)? {MONTH})(?:,? \d{{4}})?|the {_DAY}"
    rf"|\d{{1,4}}[-/.]\d{{1,2}}(?:[-/.]\d{{1,4}})?){EDGE})"
)
LABEL = rf"(?:{QUOTED}|{WORD}(?: (?!labels?\b|tags?\b){WORD}){{0,2}})"
# A further label does not open with a verb, so "label it bug and close it" is two.
_VERBS = (
    r"close|assign|move|set|mark|make|archive|delete|add|remove|comment|put|bump|reopen|tell|cc"
    r"|give|change|rename|unassign|restore|let|notify|show|run|create|file"
)
LABELS = rf"{LABEL}(?:(?:,? and |, ?)(?:{QUOTED}|(?!(?:{_VERBS})\b){LABEL})){{0,9}}"


def references(text: str) -> list[str]:
    """The tickets that a text names by id or link, each once."""
    found = pattern(rf"(?<![\w/-]){REFERENCE}").findall(text)
    return list({reference.lower(): reference for reference in found}.values())


def listed_tickets(words: str) -> list[str]:
    """Spell out "ENG-1, 2 and 5" and "ENG-1 through ENG-4". Empty if a range makes no sense."""
    item = rf"(?P<range>{_RANGE})?[`\"'<*]?(?P<id>{REFERENCE}|{_SPACED_KEY}|#?[a-z]*\d[a-z0-9]*)"
    tickets: list[str] = []
    for found in pattern(rf"\({_URL}\)|{item}").finditer(words):
        if not (ticket := found["id"]):
            continue
        previous = re.fullmatch(r"([a-z]\w*-)(\d+)", tickets[-1], re.I) if tickets else None
        if previous and ticket.isdecimal():
            ticket = previous[1] + ticket
        if found["range"]:
            last = previous and re.fullmatch(rf"{previous[1]}(\d+)", ticket, re.I)
            if not (previous and last and 0 < int(last[1]) - int(previous[2]) <= MAX_TICKETS):
                return []
            tickets += [f"{previous[1]}{n}" for n in range(int(previous[2]) + 1, int(last[1]))]
        tickets.append(ticket)
    return list({ticket.lower(): ticket for ticket in tickets}.values())


def split_labels(words: str) -> list[str]:
    parts = pattern(rf"({QUOTED})|,? and |, ?").split(words)
    return [tidy(part) for part in parts if part and part.strip()]
