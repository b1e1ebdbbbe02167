"""People whom a message speaks to, or asks Relay to tell."""

from routing.understand.grammar.actions import any_of
from routing.understand.grammar.clause import Clause
from routing.understand.grammar.hedges import Hedges
from routing.understand.grammar.words import ASKING, pattern, plain
from routing.understand.types import RELAY, ReaderInput

_HANDLE = r"@(?!relay\b|here\b|channel\b|everyone\b)\w(?:[\w-]|\.(?=\w))*+"
_TELL = r"tell|notify|ping|cc:?|inform|let"
_AND = r"(?:,? and |, ?| )"
_ERRANDS = r"remind|schedule|book|invite|e-?mail|send|order|translate|set up"
MAX_PEOPLE = 10


def people_to_tell(request: ReaderInput) -> tuple[str, ...]:
    text = plain(request.text)
    name = rf"@?(?!relay\b){any_of(request.vocabulary.people)}(?![\w'-])|{_HANDLE}"
    asked = rf"\b(?:{_TELL}) ((?:{name})(?:{_AND}(?:{name})){{0,{MAX_PEOPLE}}})"
    hedges = Hedges(text)
    names: list[str] = []
    for found in pattern(asked).finditer(text):
        if len(names) < MAX_PEOPLE and not hedges.forbids(found.start()):
            names += [each.lstrip("@") for each in pattern(name).findall(found[1])]
    return tuple(dict.fromkeys(names))[:MAX_PEOPLE]


def read_tell(text: str, start: int, *, boundary: str) -> Clause | None:
    """The "and let @Ana know" that may end a command."""
    name = rf"(?:{_HANDLE}|(?-i:[A-Z])\w+)(?: (?-i:[A-Z])\w+)?"
    form = rf"(?:{_TELL}) ({name}(?:,? and {name})?)(?: know)?(?: about it)?(?={boundary})"
    found = pattern(form).match(text, start)
    return Clause(tell=(found[1],), end=found.end()) if found else None


def asks_a_favour(text: str) -> bool:
    """Whether it opens as a request does, be it for something that Relay cannot do."""
    opening = rf"[\s,]*+(?:(?:hey|hi|relay|please|pls)\b[\s,:]*+)*+(?:{ASKING}|{_ERRANDS}) \w"
    return pattern(opening).match(plain(text)) is not None


def speaks_to_someone_else(request: ReaderInput) -> bool:
    """Whether it opens, as "@Ana ..." or "Ana, ..." does, with a name that is not Relay's."""
    others = {turn.author for turn in request.thread} | set(request.vocabulary.people)
    name = any_of(others - {RELAY, request.author})
    opening = rf"\s*+(?:(?:hey|hi|yo|ok|thanks),?\s++)?(?:{_HANDLE}|{name}\s?[,:])"
    return pattern(opening).match(plain(request.text)) is not None
