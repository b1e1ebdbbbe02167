"""Ways of reading the tracker that are no command: "what's assigned to me?", "ENG-4?"."""

from integrations.operations import GetTicket, ListTickets, Operation, SearchTickets
from routing.understand.grammar.filters import CONDITIONS, FILTER, read_filter
from routing.understand.grammar.slots import MOST_TICKETS, NOUN, NOUNS, PERSON, references
from routing.understand.grammar.words import END, OPENING, pattern, plain, tidy

_THERE = r"(?: (?:are there|do we have|exist|are left))?"
# Each with the filter phrase that it amounts to.
_LISTS = (
    (
        rf"(?:what(?: are|'re|'s| is)|which(?: are)?|what|how many|(?:are there |do we have )?any)"
        rf" (?P<a>{FILTER}){_THERE}",
        "{a}",
    ),
    (rf"what(?:'s|s| is)?(?P<a>(?= \w){CONDITIONS})", "tickets{a}"),
    (rf"(?:what|which|how many) (?P<a>{FILTER}) do i have", "my {a}"),
    (rf"do i have (?:any )?(?P<a>{FILTER})", "my {a}"),
    (r"what am i working on", "my open tickets"),
    (rf"what(?:'s| is) (?P<a>{PERSON}) working on", "open tickets assigned to {a}"),
)
_SEARCH = (
    rf"\b(?:{NOUNS}|{NOUN}) (?:about|for|on|mentioning|regarding|related to) ([^?.\n]{{1,200}})"
)


def asks_for_list(text: str) -> ListTickets | None:
    for form, phrase in _LISTS:
        found = pattern(f"{OPENING}{form}{END}").match(plain(text))
        if found and (chosen := read_filter(phrase.format_map(found.groupdict()))):
            return ListTickets(filter=chosen)
    return None


def likely_reads(text: str) -> tuple[Operation, ...]:
    """What to look up for a message that is about tickets, in words that no form fits."""
    if listing := asks_for_list(text):
        return (listing,)
    if named := references(plain(text)):
        return tuple(GetTicket(ticket=ticket) for ticket in named[:MOST_TICKETS])
    found = pattern(_SEARCH).search(plain(text))
    return (SearchTickets(query=tidy(found[1])),) if found and tidy(found[1]) else ()
