"""Words that name what is not to be done: "without touching the due date", "skip the upload"."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from integrations.operations import UndoChanges
from routing.understand.assembly import english
from routing.understand.assembly.clauses import FIELD_WORDS, fields_named, names_in
from routing.understand.assembly.relabelling import Labels, whole_words
from routing.understand.tagging.labels import FREE_TEXT, ROLES_OF, Role
from routing.understand.tagging.types import Part, Phrase
from routing.understand.tagging.words import NameType, Word

_FIELD = "|".join(word for word, field in FIELD_WORDS.items() if field != "comment")
_PIECE = r"(?:part|bit|change|step)"
_OPENINGS = (
    r"(?:without|rather than|instead of) (?!\w*thing)\w+ing",
    r"while (?:leav|keep)ing",
    rf"no (?:{_FIELD})(?: date)?(?= yet| needed)",
    r"(?:don't|do not) (?:touch|change|edit|alter)",
    rf"(?:keeps?|leave) (?:its|the|their) (?:{_FIELD})(?! (?:\w+ )?(?:{_PIECE}|blank|empty|unset))",
    rf"(?:forget|scratch|skip|drop|ignore)(?: about)? the (?:{_FIELD})(?: date)? {_PIECE}",
    rf"(?:forget|scratch|skip|(?:all|everything) (?:but|except))(?: about)? the (?:{_FIELD})",
)
# It runs to the end of its phrase. "And" goes on only before another noun.
_REST = r"(?: (?!(?:but|just|so|then|only|and(?! (?:its|the|their|at|in) ))(?!\S))[\w'-]+)*"
_STRETCH = whole_words(rf"(?:{'|'.join(_OPENINGS)}){_REST}")
_APPROVES = whole_words(rf"keep the (?:new )?({_FIELD})(?! (?:date )?(?:as|at|the|un\w+|where)\b)")
_LEAVES_OUT_A_RUN = whole_words(r"(?:skip|forget|drop|no)(?: the)? \S+")
_UNDOING = english.words("undo revert reverse rollback back restore ctrl-z ctrl")
_ONLY = english.words("only")
_KEEPING = english.words("keep leave except")
_BREAKS = english.words(", . ; ! - because since")


def taken_out(part: Part) -> tuple[Part, list[Word]]:
    """The part in which such words have no role, and the words."""
    if not ROLES_OF[part.kind]:
        return part, []
    labels, found = Labels(part), []
    stretches = [places for _, places in labels.find(_STRETCH)]
    for _, places in labels.find(_LEAVES_OUT_A_RUN):
        named = part.words[places[-1]].names.keys() == {NameType.ACTION}
        if named and (len(places) > 2 or part.words[places[0] - 1].text != ","):
            stretches.append(places)
    for places in stretches:
        # Another ticket or a text among them is a request of its own.
        keys = names_in((part.words[at] for at in places), NameType.TICKET)
        if not (keys or any(labels.roles[at] in FREE_TEXT for at in places)):
            labels.give(places, Role.NONE)
            found += [part.words[at] for at in places]
    return labels.part, found


def approved(said: Phrase) -> set[str]:
    """Under a card, "keep the priority" is for the new one, unless it goes on "...as it is"."""
    return {FIELD_WORDS[word] for word in _APPROVES.findall(said.spelling)}


def undo_in(words: Sequence[Word], listed: Sequence[str]) -> UndoChanges:
    """For "undo that", "undo the assignment" or "undo it, but keep the first one"."""
    cut = next((at for at, word in enumerate(words) if word.spelling in _KEEPING), len(words))
    phrases = (list(run) for _, run in groupby(words[:cut], lambda word: word.spelling in _BREAKS))
    asked = next((one for one in phrases if any(w.spelling in _UNDOING | _ONLY for w in one)), [])
    only, kept = (
        tuple(sorted({*fields_named(said), *names_in(said, NameType.TICKET), *_at(said, listed)}))
        for said in (asked, words[cut:])
    )
    return UndoChanges(implied=not asked, only=only, kept=kept)


def _at(words: Sequence[Word], listed: Sequence[str]) -> list[str]:
    places = (
        english.PLACES.get(one.spelling)
        for one, noun in pairwise(words)
        if noun.spelling in english.TICKET
    )
    return [listed[at] for at in places if at is not None and at < len(listed) > 1]


def names(words: Sequence[Word]) -> set[str]:
    """The fields and the actions in such words. To move a ticket need not change its status."""
    fields = fields_named(word for word in words if word.spelling != "move") or fields_named(words)
    return fields | set(names_in(words, NameType.ACTION))
