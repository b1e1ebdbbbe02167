"""An answer in free words to a question about a request. Picking a choice is the pipeline's."""

from dataclasses import replace

from routing.understand.grammar import read_command
from routing.understand.grammar.slots import references
from routing.understand.grammar.words import END, pattern, plain
from routing.understand.old_operations import TicketOperation
from routing.understand.types import ReaderInput

_YES = (
    r"y|yes|yeah|yep|yup|sure|ok(?:ay)?|right|correct|exactly|(?:just )?do (?:it|that)(?: anyway)?"
    r"|go (?:ahead|on|for it)|please(?: do)?|now|that's (?:right|it)|👍|:\+1:"
)
_NO = (
    r"n|no|nope|nah|never ?mind|nvm|cancel(?: that)?|forget (?:it|that|about it)|nothing|stop"
    r"|leave it|not (?:now|yet)|don'?t|skip it|later|all good|that's (?:all|fine)"
)
THANKS = (
    r"(?:(?:ok(?:ay)?|cool|great|good|nice|perfect|awesome|ah|oh)[,.!]* )?(?:(?:many )?thanks"
    r"|thank (?:you|u)|thx|ty|cheers|got it)(?: (?:a lot|so much|very much|again|all))?"
)


def says_only(words: str, text: str) -> bool:
    lead = r"(?:[\s,.!:]|(?:oh|ah|actually|relay)\b)*+"
    said = rf"{lead}(?:{words})(?:[,.!]? (?:{words})){{0,3}}{END}"
    return pattern(said).match(plain(text)) is not None


def is_yes(answer: str) -> bool:
    return says_only(_YES, answer) and not says_only(THANKS, answer)


def calls_it_off(answer: str) -> bool:
    return says_only(f"{_NO}|{THANKS}", answer)


def completed(request: ReaderInput, answer: str) -> ReaderInput | None:
    """The request as the answer ends it ("assign ENG-4", "Bo") or restates it ("close it")."""
    said = read_command(answer, request.vocabulary)
    if said and said.exact:
        named = references(plain(request.text))
        means_it = any(
            isinstance(each, TicketOperation) and not each.ticket for each in said.operations
        )
        if means_it and len(named) == 1:
            answer = pattern(r"\b(?:it|this|that)\b").sub(lambda _: named[0], answer, count=1)
        return replace(request, text=answer)
    if read_command(request.text, request.vocabulary):
        return None
    opening = plain(request.text).rstrip("?.! ").removesuffix("please").rstrip(", ")
    for joint in (" ", " to ", ": "):
        text = opening + joint + answer
        if (whole := read_command(text, request.vocabulary)) and whole.exact:
            return replace(request, text=text)
    return None
