"""What the built-in reader asks when it will not guess."""

from routing.router import Intent
from routing.understand.grammar import Command, Hedge
from routing.understand.grammar.slots import IT, LISTED, references
from routing.understand.grammar.words import END, OPENING, pattern, plain
from routing.understand.types import ReaderInput

UNKNOWN_LANGUAGE = "I could not read that, as I only know English. Could you say it in English?"
HEDGED = {
    Hedge.NEGATION: "All right, I have done nothing. Is there something I should do instead?",
    Hedge.CONDITION: (
        "I cannot wait for a condition or a later time, so I have done nothing. Should I do it now?"
    ),
    Hedge.QUOTATION: "That reads as a quotation, so I have done nothing. Should I do what it says?",
    Hedge.MENTION: "That may not be a request, so I have done nothing. Should I run it?",
    Hedge.REPORT: (
        "That reads as news rather than a request, so I have done nothing. Should I do it?"
    ),
}


# Half a command, and the question whose answer completes it.
_HALVES = (
    (r"(?:re-?)?assign {it}", "Who should I assign it to?"),
    (r"move {it}", "Which status should I move it to?"),
    (r"(?:set|change|update) (?:the |its )?status(?: of {it})?", "Which status should I set?"),
    (r"(?:set|change|update) (?:the |its )?priority(?: of {it})?", "Which priority should I set?"),
    (r"(?:set|change|update) (?:the |its )?due date(?: of {it})?", "When is it due?"),
    (r"rename {it}", "What should the title be?"),
    (r"(?:label|tag) {it}", "Which label should I add?"),
    (r"(?:(?:add|leave) a )?comment(?: (?:on|to) {it})?", "What should the comment say?"),
)


def about(command: Command, intent: Intent, request: ReaderInput) -> str:
    """What keeps a command from going ahead, or "" if nothing does."""
    if command.hedge:
        return HEDGED[command.hedge]
    if intent is Intent.PM_ACTION and not command.operations:
        return command.problem or _what_to_do(request)
    return command.problem


def _what_to_do(request: ReaderInput) -> str:
    """For a request about tickets that the grammar could not read."""
    text = plain(request.text)
    for half, question in _HALVES:
        if pattern(OPENING + half.format(it=f"(?:{LISTED}|{IT})") + END).match(text):
            return question
    # An example's id must not be taken for the ticket that the thread is about.
    example = "it" if any(references(turn.text) for turn in request.thread) else "ENG-4"
    named = references(text)
    ticket = named[0] if named and "/" not in named[0] else example
    return (
        "I can find, create, move, assign, label, rename, comment on, archive and delete tickets,"
        " and set their priority and due date. What should I do? For example:"
        f" “close {ticket}”, “assign {ticket} to me” or “create a ticket: the title”."
    )
