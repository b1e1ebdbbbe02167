"""Messages such as "yes, do it" and "try again", which take up what came before them."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from integrations.operations import UndoChanges
from routing.understand.assembly import english, sparing
from routing.understand.assembly.clauses import ParsedClause
from routing.understand.assembly.edits import edits_in
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.words import Word
from routing.understand.types import RELAY, ParsedRequest

MAX_HEDGE_WORDS = 5  # "Do you think we should..."
MAX_SUGGESTIONS = 4  # The turns that "do all of those" reaches back over.
SURELY_A_REQUEST = 0.7
_NOISE = re.compile(r"h+m+|u+[hm]+|e+r+m*|[ao]+h+|hu+h|u+gh+|me+h|we+ll")
_ONCE_MORE = english.words("again now same do")
_SEVERAL = english.words("both all those these them everything")
_AGREEING = english.words("agree agreed 1 sounds makes sense fine idea sgtm lgtm works")


def taken_up(clauses: Sequence[ParsedClause], thread: ThreadMemory) -> list[ParsedRequest]:
    """The earlier requests that a message with none of its own stands for. They are guesses."""
    if any(map(_asks_once_more, clauses)):
        # A yes to a statement agrees with it. It does not ask for the work a second time.
        agrees = not any(english.content(one.said.words) or one.says(_ONCE_MORE) for one in clauses)
        done = agrees and thread.relay_spoke_last and not thread.relay_asked
        requests = suggested(thread) or ([] if done else [*thread.last_requests])
    else:
        requests = _postponed(clauses, thread)
    return [request.model_copy(update={"stated": False}) for request in requests]


def suggested(thread: ThreadMemory) -> list[ParsedRequest]:
    """What people have asked for since Relay last spoke."""
    turns = thread.request.thread
    by_people = takewhile(
        lambda at: turns[at].author != RELAY and not turns[at].from_app, reversed(range(len(turns)))
    )
    said = re.findall(r"\w+", thread.request.text.lower())
    places = [at for at in islice(by_people, MAX_SUGGESTIONS) if not _only_agrees(turns[at].text)]
    authors = {at: turns[at].author.lower().partition(" ")[0] for at in places}
    first = next((word for word in said if word in authors.values()), "")  # "Bo's, not Chen's."
    named = [at for at in places if authors[at] == first]
    count = MAX_SUGGESTIONS if _SEVERAL.intersection(said) else 1
    last, *before = [_asked_for(thread, at) for at in (named or places)[:count]] or [()]
    work = [each for found in before[::-1] for each in found if each.operations or each.action]
    return [*work, *last]


def _only_agrees(text: str) -> bool:
    words = re.findall(r"[\w']+", text.lower())
    return _AGREEING.issuperset(set(words) - english.FUNCTION)


def _asked_for(thread: ThreadMemory, at: int) -> tuple[ParsedRequest, ...]:
    text = thread.request.thread[at].text
    words = text.split(" ")
    guessed: tuple[ParsedRequest, ...] = ()
    for hedge in range(min(MAX_HEDGE_WORDS, len(words))):
        if english.words("not don't dont never no").intersection(map(str.lower, words[:hedge])):
            break
        found = thread.read_turn(at, " ".join(words[hedge:]).rstrip("?"))
        if any(each.stated for each in found):
            return found
        if not guessed and any(each.operations or each.action for each in found):
            guessed = found
    as_said = () if guessed else thread.read_turn(at, text)
    return guessed or tuple(one for one in as_said if one.confidence >= SURELY_A_REQUEST)


def _postponed(clauses: Sequence[ParsedClause], thread: ThreadMemory) -> list[ParsedRequest]:
    """For a reply such as "wait until tomorrow" or "do it at 6pm"."""
    waits = [clause.wait for clause in clauses if clause.wait]
    if len(waits) != 1:
        return []
    asked = thread.proposal or (suggested(thread) if clauses[0].says(("it", "that")) else [])
    one_more = any(clause.says(("also", "too", "again")) for clause in clauses)
    later = {"wait": waits[0], "amends": bool(thread.proposal) and not one_more}
    return [one.model_copy(update=later) for one in asked if one.action or edits_in([one])]


def undoing_less(words: Sequence[Word], thread: ThreadMemory) -> list[ParsedRequest]:
    """For "leave ENG-4 alone" or "only ENG-5" under the card of an undo."""
    if not any(word.spelling in english.KEEPING | {"only"} for word in words):
        return []
    match thread.proposal:
        case [ParsedRequest(operations=[UndoChanges(only=()) as undo]) as request]:
            less = sparing.undo_in(words, thread.listed)
            if less.only or less.kept:
                less = undo.model_copy(update={"only": less.only, "kept": undo.kept + less.kept})
                return [request.model_copy(update={"operations": (less,), "amends": True})]
    return []


def _asks_once_more(clause: ParsedClause) -> bool:
    differs = clause.says(english.OTHERS)  # "No, the other one."
    return clause.kind is Kind.FOLLOW_UP and not (differs or is_noise(clause.said.words))


def is_noise(words: Sequence[Word]) -> bool:
    """ "Hmm" follows from what came before, but asks for nothing."""
    spoken = [word.spelling for word in words if not english.is_mark(word)]
    return bool(spoken) and all(map(_NOISE.fullmatch, spoken))
