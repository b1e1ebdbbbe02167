"""New tickets: which value goes with which title."""

from integrations.operations import FieldChange
from routing.understand.assembly.clauses import ParsedClause
from routing.understand.assembly.values import ValueReader
from routing.understand.tagging.labels import Kind
from routing.understand.tagging.types import Phrase


def gathered(clauses: list[ParsedClause]) -> list[ParsedClause]:
    """One ticket may be asked for in one sentence, and named or described in the next."""
    kept: list[ParsedClause] = []
    for clause in clauses:
        last = next((one for one in kept[::-1] if one.kind is not Kind.BACKGROUND), None)
        if last and last.kind is clause.kind is Kind.CREATE and _are_one(last, clause):
            last.new_values += clause.new_values
            last.loose += clause.loose
            last.wait, last.guessed = last.wait or clause.wait, True
            words = (*last.said.words, *clause.said.words)
            last.said = Phrase(words=words, text=f"{last.said.text} {clause.said.text}")
        else:
            kept.append(clause)
    return kept


def _are_one(first: ParsedClause, second: ParsedClause) -> bool:
    both = (first, second)
    titled = [any(new_value.field == "title" for new_value in one.new_values) for one in both]
    return not (all(titled) or first.complete or second.says(("another", "second", "separate")))


def split(clause: ParsedClause, values: ValueReader) -> list[list[FieldChange]]:
    """The changes of each new ticket, its title among them."""
    # It has nothing yet that could be taken off.
    changes = [one for one in values.changes(clause) if one.mode not in ("remove", "clear")]
    titles = [at for at, change in enumerate(changes) if change.field == "title" and change.value]
    if not titles:  # The handler writes one from the thread, going by words such as these.
        pointers = [one.text for one in clause.targets if one.spelling.endswith(("thing", "stuff"))]
        changes += [FieldChange(field="title", value=words) for words in pointers[:1]]
    if len(titles) < 2:
        return [changes]
    tickets = [[changes[at]] for at in titles]
    for at, change in enumerate(changes):
        if change.field == "title":
            continue
        places = [place for place, other in enumerate(changes) if other.field == change.field]
        before = sum(title < at for title in titles)
        if not any(titles[0] < place < titles[-1] for place in places):
            owners = tickets
            if at > titles[-1] and not clause.says(("both", "all", "each", "them", "they")):
                clause.guessed = True
        else:
            # Values stand either ahead of their titles, or after them.
            ahead = places[0] < titles[0] and places[-1] < titles[-1]
            owners = tickets if not (before or ahead) else [tickets[before - (not ahead)]]
            clause.guessed = True
        for ticket in owners:
            ticket.append(change)
    return tickets
