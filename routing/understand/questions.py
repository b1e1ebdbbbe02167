"""What the built-in reader asks when it will not guess."""

from routing.router import Intent
from routing.understand.grammar import Command, Hedge
from routing.understand.grammar.hedges import opens_with
from routing.understand.grammar.slots import references
from routing.understand.grammar.words import plain

UNKNOWN_LANGUAGE = "I could not read that, as I only know English. Could you say it in English?"
HEDGED = {
    Hedge.NEGATION: "All right, I have done nothing. Is there something I should do instead?",
    Hedge.CONDITION: (
        "I cannot wait for a condition or a later time, so I have done nothing. Should I do it now?"
    ),
    Hedge.QUOTATION: "That reads as a quotation, so I have done nothing. Should I do what it says?",
    Hedge.REPORT: (
        "That reads as news rather than a request, so I have done nothing. Should I do it?"
    ),
}


def about(command: Command, intent: Intent, text: str) -> str:
    """What keeps a command from going ahead, or "" if nothing does."""
    if command.hedge:
        return HEDGED[command.hedge]
    if intent is Intent.PM_ACTION and not command.operations:
        return command.problem or _what_to_do(text)
    return command.problem


def _what_to_do(text: str) -> str:
    """For a request about tickets that the grammar could not read."""
    named = references(plain(text))
    ticket = named[0] if named and "/" not in named[0] else "ENG-4"
    if named and opens_with("assign|reassign", plain(text)):
        return "Who should I assign it to?"
    if named and opens_with("move", plain(text)):
        return "Which status should I move it to?"
    return (
        "I can find, create, move, assign, label, rename, comment on, archive and delete tickets,"
        " and set their priority and due date. What should I do? For example:"
        f" “close {ticket}”, “assign {ticket} to me” or “create a ticket: the title”."
    )
