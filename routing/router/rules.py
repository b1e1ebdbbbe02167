"""The eight rules. The first rule that applies wins, and then its first branch that applies."""

from collections.abc import Callable
from dataclasses import dataclass

from routing.router.types import Facts, Intent, Route


@dataclass(frozen=True)
class Branch:
    route: Route
    reason: str
    when: Callable[[Facts], bool] = lambda facts: True


@dataclass(frozen=True)
class Rule:
    number: int
    condition: str
    when: Callable[[Facts, bool], bool]  # The second argument: is the model unsure?
    branches: tuple[Branch, ...]


RULES = (
    Rule(
        1,
        "The message is small talk, or is not for Relay",
        lambda facts, unsure: facts.intent in (Intent.IGNORE, Intent.CHIT_CHAT),
        (Branch(Route.IGNORE, "The message asks nothing of Relay."),),
    ),
    Rule(
        2,
        "It is in a thread, is not addressed to Relay, and Relay is unsure",
        lambda facts, unsure: facts.in_thread and not facts.addressed and unsure,
        (Branch(Route.IGNORE, "Relay was not addressed and is unsure, so it stays quiet."),),
    ),
    Rule(
        3,
        "There is a clarifying question",
        lambda facts, unsure: facts.clarifying_question,
        (Branch(Route.CLARIFY, "Something in the request is missing, unclear or not possible."),),
    ),
    Rule(
        4,
        "Relay is unsure",
        lambda facts, unsure: unsure,
        (Branch(Route.CLARIFY, "Confidence is below the threshold, so Relay asks."),),
    ),
    Rule(
        5,
        "It is a question",
        lambda facts, unsure: facts.intent is Intent.QUESTION,
        (
            Branch(
                Route.CLARIFY,
                "The question needs a repo, and none matched.",
                lambda facts: facts.needs_repo and not facts.repo_matched,
            ),
            Branch(Route.ANSWER, "A question is answered; nothing is changed."),
        ),
    ),
    Rule(
        6,
        "It is a code task",
        lambda facts, unsure: facts.intent is Intent.CODE_TASK,
        (
            Branch(
                Route.CLARIFY,
                "The task needs a repo, and none matched.",
                lambda facts: not facts.repo_matched,
            ),
            Branch(Route.PLAN, "Code work is planned first, and the plan waits for approval."),
        ),
    ),
    Rule(
        7,
        "It asks for a saved action",
        lambda facts, unsure: facts.intent is Intent.RUN_ACTION,
        (
            Branch(
                Route.CLARIFY,
                "No saved action matched with valid parameters.",
                lambda facts: not facts.action_matched,
            ),
            Branch(Route.RUN_ACTION, "The request names a saved action."),
        ),
    ),
    Rule(
        8,
        "It asks for something in the tracker",
        lambda facts, unsure: facts.intent is Intent.PM_ACTION,
        (
            Branch(
                Route.PM_WRITE,
                "A delete always waits for approval.",
                lambda facts: facts.deletes > 0,
            ),
            Branch(
                Route.PM_WRITE,
                "The change would carry a person's name, so it waits for their consent.",
                lambda facts: facts.changes > 0 and facts.own_connection,
            ),
            Branch(
                Route.PM_DO,
                "A plain change in Relay's own name needs no approver.",
                lambda facts: facts.changes > 0,
            ),
            Branch(Route.PM_READ, "The request only reads from the tracker."),
        ),
    ),
)
