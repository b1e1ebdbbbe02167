"""What Relay says when it will not do something, or has to ask."""

from collections.abc import Sequence

from integrations.operations import Selection
from routing.understand.tagging.labels import Kind, Unsupported
from routing.understand.types import Vocabulary

MAX_NAMES = 6

UNKNOWN_LANGUAGE = "I could not read that, as I only know English. Could you say it in English?"
UNCLEAR = "I'm not sure what you need. Could you say it in other words?"
TOO_MUCH = "That is more than I can do at once, so I have done nothing. Please send it in parts."
CANNOT_MOVE = (
    "I can't tell which request to move. Give the new time right under its card, or cancel it and"
    " ask again."
)
NOT_A_COMMAND = {
    Kind.FORBIDDEN: "All right, I have done nothing. Is there something I should do instead?",
    Kind.REPORTED: "That reads as a report, so I have done nothing. What should I do?",
    Kind.HYPOTHETICAL: "That reads as an idea, so I have done nothing. What should I do?",
}
CANNOT = {
    Unsupported.MERGE: (
        "I can't merge, approve or close pull requests or ask for reviewers, but I can show what"
        " one changes, and its checks."
    ),
    Unsupported.PAGE: (
        "I can't page anyone or see alerts or who is on call, but I can file an urgent ticket and"
        " assign it."
    ),
    Unsupported.EMAIL: (
        "I can't email or post elsewhere, but I can comment on a ticket, or mention someone in an"
        " answer here, as in “tell @Ana what is overdue”."
    ),
    Unsupported.CALENDAR: "I have no calendar, but I can file a ticket with a due date.",
    Unsupported.REMINDER: (
        "I can't remind you, keep watch or repeat a task, but I can set a due date, or hold a"
        " change or a run until a time, green checks or a merge."
    ),
    Unsupported.TIME_TRACKING: "I can't log time, but I can set an estimate or leave a comment.",
    Unsupported.TRACKER_SETUP: (
        "I can't manage projects, labels, cycles or subscribers, but I can put tickets in the"
        " projects, labels and cycles that exist."
    ),
}


def cannot(what: Unsupported | None, vocabulary: Vocabulary) -> str:
    """One sentence, with the nearest thing that Relay can do."""
    if what is Unsupported.OPERATE and vocabulary.actions:
        names = _either([action.name for action in vocabulary.actions])
        return f"No saved action does that, but I can run {names}."
    return CANNOT.get(
        what or Unsupported.OTHER, "I can't do that, but I can comment on a ticket or file one."
    )


def what_to_do(tickets: Sequence[Selection]) -> str:
    names = [name for each in tickets for name in each.keys or filter(None, [each.description])]
    return f"What should I do with {_either(names, 'and') or 'which ticket'}?"


def _either(names: list[str], joint: str = "or") -> str:
    names = [*names[:MAX_NAMES], "others"] if len(names) > MAX_NAMES else names
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if len(names) > 1 else "".join(names)
