"""What a message probably asks for when no form fits it. Nothing guessed here is `stated`."""

from dataclasses import replace

from routing.understand.grammar.actions import VERBS, any_name, find_name, mentions, parameters_in
from routing.understand.grammar.commands import Command
from routing.understand.grammar.create import title_and_description
from routing.understand.grammar.filters import CONDITIONS, FILTER, read_filter
from routing.understand.grammar.hedges import REACH, Hedge, Hedges, has, opens_with
from routing.understand.grammar.slots import (
    LEVEL,
    LISTED,
    MAX_TICKETS,
    NOUN,
    NOUNS,
    PERSON,
    TRACKER,
    WORD,
    references,
)
from routing.understand.grammar.words import ASKING, END, OPENING, pattern, plain, skip, tidy
from routing.understand.old_operations import CreateTicket, GetTicket, ListTickets, SearchTickets
from routing.understand.types import Vocabulary

_THERE = r"(?: (?:are there|do we have|exist|are left))?"
# Each with the filter phrase that it amounts to.
_LISTS = (
    (
        rf"(?:what(?: are|'re|'s| is)|which(?: are)?|what|how many|(?:are there |do we have )?any)"
        rf" (?P<a>{FILTER}){_THERE}",
        "{a}",
    ),
    (rf"(?:(?:show|list|tell)(?: me)? )?what(?:'s|s| is)?(?P<a>(?= \w){CONDITIONS})", "tickets{a}"),
    (rf"(?:what|which|how many) (?P<a>{FILTER}) do i have", "my {a}"),
    (rf"do i have (?:any )?(?P<a>{FILTER})", "my {a}"),
    (rf"(?!close )(?P<a>{FILTER})", "{a}"),
    (
        rf"(?:show|list)(?: me)? (?:the )?(?P<a>backlog|unassigned|overdue|{LEVEL})(?: ones)?",
        "{a} tickets",
    ),
    (r"what am i working on", "my open tickets"),
    (rf"what(?:'s| is) (?P<a>{PERSON}) working on", "open tickets assigned to {a}"),
)
_SEARCH = (
    rf"\b(?:{NOUNS}|{NOUN}) (?:about|for|on|mentioning|regarding|related to) ([^?.\n]{{1,200}})"
)
_WANTS_A_TICKET = (
    r"\b(?:(?:(?:i|we) )?(?:needs?|want|'d like|get)|creat\w+|fil(?:e|ing)|open(?:ing)?|mak"
    r"(?:e|ing)"
    r"|log(?:ging)?|rais\w+|add|put|deserves|worth|have|into)"
    rf" (?:an?|another|its own)(?: [\w-]+){{0,2}} (?:{NOUN}|feature request|follow[\s-]?up)\b"
)
_LOOKS = (
    r"show|list|find|search|look|see|get|grab|pull|view|what|what's|which|any|details|status of"
    r"|check"
)
CHANGES = (
    r"clos(?:e|ed|ing)|\w*assign|mov(?:e|ing)|set|mark|change|update|delete|remove|\w*archive|add"
    r"|rename|label|tag|bump|put|make|take|reopen|link|merge|create|file|cancel|restore"
)
_UNDOES = r"cancel|stop|abort|kill|halt|revert|roll ?back|undo|block|disable"
_WANTS_A_RUN = (
    rf"{VERBS}|{ASKING}|please|pls|plz|let'?s|time (?:to|for)|need|want|like|give|get an?|push"
    r"|go ahead|(?:can|could) (?:we|i)|we should|any chance|mind|make|create|prepare|generate|tag"
    r"|publish|roll out|verify"
)
_OBJECT = (
    r" (?:it|this|that|the|my|our|to|on|from|with|and|both|all|everything|latest|artifacts?"
    r"|commit|branch|version|\S*[\d/])\b"
)
_ANOTHER_THING = r" (?:notes|logs?|status|history|output|results?|date|plan|schedule)\b"
ONLY_STARTS = (
    "I can start a saved action, but not undo one, and I have done nothing. A run that is still"
    " going has a Cancel button. Is there something I should start?"
)


def asks_for_list(text: str) -> ListTickets | None:
    for form, phrase in _LISTS:
        found = pattern(f"{OPENING}{form}{END}").match(plain(text))
        if found and (chosen := read_filter(phrase.format_map(found.groupdict()))):
            return ListTickets(filter=chosen)
    return None


def guess_operations(text: str) -> Command:
    text = plain(text)
    if wanted := pattern(_WANTS_A_TICKET).search(text):
        return Command(operations=(CreateTicket(),), hedge=Hedges(text).around(*wanted.span()))
    if listing := asks_for_list(text):
        return Command(operations=(listing,))
    only_ids = pattern(rf"{OPENING}{LISTED}{END}").match(text)
    if has(CHANGES, text) or not (only_ids or has(_LOOKS, text)):
        return Command()
    if named := references(text)[:MAX_TICKETS]:
        return Command(operations=tuple(GetTicket(ticket=ticket) for ticket in named))
    if (found := pattern(_SEARCH).search(text)) and (query := tidy(found[1])):
        return Command(operations=(SearchTickets(query=query),))
    phrases = pattern(rf"\b(?=my |all |open |overdue |unassigned |urgent )({FILTER}){END}")
    if (found := phrases.search(text[-REACH:])) and (chosen := read_filter(found[1])):
        return Command(operations=(ListTickets(filter=chosen),))
    return Command()


def titled_from_context(command: Command, text: str) -> Command:
    """In "export is slow, can we get a ticket?", the words before the request are the ticket."""
    asking = pattern(rf"\b(?:{NOUN}|{TRACKER}|(?:file|log|track) (?:it|this|that))\b")
    last_ask = max((found.start() for found in asking.finditer(plain(text))), default=0)
    joints = pattern(r"[,.;!?](?=\s)|\n|\bso\b").finditer(text, 0, last_ask)
    end = max((joint.start() for joint in joints), default=0)
    context = text[min(skip(OPENING, plain(text), 0) or 0, end) : end].strip(", \n")
    if command.exact or len(context.split()) < 3:
        return command
    first_sentence = pattern(r"[.!?]\s|\n").split(context)[0]
    title, _ = title_and_description(first_sentence)
    written = {"title": title, "description": "" if title == context else context}
    return replace(
        command,
        operations=tuple(
            each.model_copy(update=written)
            if isinstance(each, CreateTicket) and not each.title
            else each
            for each in command.operations
        ),
    )


def guess_action(text: str, vocabulary: Vocabulary) -> Command:
    """The one saved action that the text names, if it names just one."""
    text, actions = plain(text), vocabulary.actions
    spellings = {found[1].lower(): found for found in mentions(actions, text, plural=True)}
    named = {find_name(actions, found[1]): found for found in spellings.values()}
    if len(named) != 1:
        # An unknown name is passed on, so that the reply can say that there is none such.
        unknown = pattern(rf"{OPENING}run (?:the )?`?({WORD})`?{END}").match(text)
        return Command(action=unknown[1] if unknown and not named else "")
    if opens_with(_UNDOES, text):
        return Command(problem=ONLY_STARTS)
    [(action, found)] = named.items()
    if skip(_ANOTHER_THING, text, found.end()):
        return Command()
    is_the_verb = found.start() == skip(OPENING, text, 0) and (
        skip(rf"{_OBJECT}| {any_name(vocabulary.repos)}|{END}", text, found.end()) is not None
    )
    is_asked_for = is_the_verb or has(_WANTS_A_RUN, text)
    return Command(
        action=found[1],
        parameters=parameters_in(text, action) if action else {},
        hedge=Hedges(text).around(*found.span()) or (None if is_asked_for else Hedge.MENTION),
    )
