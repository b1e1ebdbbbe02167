"""Superlatives in a read: "the two biggest", "which is due first"."""

from integrations.operations import Ranking
from routing.understand.assembly import english
from routing.understand.assembly.clauses import fields_named, names_in
from routing.understand.assembly.relabelling import Labels, whole_words
from routing.understand.tagging.labels import Kind, Role
from routing.understand.tagging.types import Part
from routing.understand.tagging.words import NameType

_SIZE = r"(?:story )?(?:points|estimates?)"
# The field, whether its highest value comes first, and the ways to say so.
_WAYS = (
    ("estimate", True, rf"biggest|largest|heaviest|fattest|(?:most|highest) {_SIZE}"),
    ("estimate", False, rf"smallest|lightest|tiniest|(?:fewest|least|lowest) {_SIZE}"),
    ("due", False, r"soonest|(?:earliest|nearest|closest|next) (?:due|deadline)|due (?:first|next)"
        r"(?! \w)|(?:most|longest)(?= overdue)"),
    ("due", True, r"f[ua]rthest(?:-out)?|(?:latest|last) (?:due|deadline)|due last(?! \w)"),
    ("created", False, r"oldest"),
    ("created", True, r"newest|most recently (?:created|filed|opened)"),
)  # fmt: skip
_SUPERLATIVES = [(field, highest, whole_words(ways)) for field, highest, ways in _WAYS]


def taken_out(part: Part) -> tuple[Part, Ranking | None]:
    """The ranking that the part asks for, and the part in which its words have no other role."""
    words = part.words
    if part.kind is not Kind.READ:
        return part, None
    labels = Labels(part)
    for field, highest, pattern in _SUPERLATIVES:
        for found, places in labels.find(pattern):
            # "Who has the most points" sums them up for each person.
            if labels.roles[places[0]] is Role.IF_TEXT or _ranks_groups(part, field):
                continue
            beside = [at for at in (places.start - 1, places.stop) if 0 <= at < len(words)]
            beside += [at for at, role in enumerate(labels.roles) if role is Role.NONE]
            counts = [at for at in beside if words[at].names.keys() == {NameType.NUMBER}]
            number = "".join(names_in((words[at] for at in counts[:1]), NameType.NUMBER))
            own = [at for at, word in enumerate(words) if fields_named([word]) == {field}]
            labels.give([*places, *counts[:1], *own], Role.NONE)
            after = found.string[found.end() :].split()[:3]
            several = not english.TICKETS.isdisjoint(after) or after[:1] == ["first"]
            count = int(number) if number.isdecimal() and len(number) < 3 else int(not several)
            return labels.part, Ranking(field=field, highest=highest, count=count)
    return part, None


def _ranks_groups(part: Part, field: str) -> bool:
    return any(fields_named(span.words) - {field} for span in part.having(Role.GROUP_BY))
