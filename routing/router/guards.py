"""Guards run after the rules. They never change the route, and only make the outcome stricter."""

from collections.abc import Callable
from dataclasses import dataclass

from routing.router.types import Facts, Outcome, Route

MAX_UNAPPROVED_CHANGES = 10


@dataclass(frozen=True)
class Guard:
    name: str
    outcome: Outcome
    reason: str
    when: Callable[[Facts, Route], bool]


GUARDS = (  # Strictest first, so the first that applies wins.
    Guard(
        "outsider",
        Outcome.REFUSE,
        "Relay works only for full members of the team, in channels that no other company shares."
        " An admin can open a channel for reads.",
        lambda facts, route: (
            facts.outsider and not (facts.channel_open and route.outcome is Outcome.REPLY)
        ),
    ),
    Guard(
        "not_allowed",
        Outcome.REFUSE,
        "This saved action is limited to other people or channels.",
        lambda facts, route: route is Route.RUN_ACTION and not facts.action_allowed,
    ),
    Guard(
        "action_needs_approval",
        Outcome.APPROVAL,
        "This run of the saved action needs approval.",
        lambda facts, route: (
            route is Route.RUN_ACTION and (facts.action_needs_approval or facts.own_connection)
        ),
    ),
    Guard(
        "bulk",
        Outcome.APPROVAL,
        f"More than {MAX_UNAPPROVED_CHANGES} changes in one message need approval.",
        lambda facts, route: route in (Route.PM_DO, Route.PM_WRITE) and _is_bulk(facts),
    ),
    Guard(
        "later",
        Outcome.CONFIRM,
        "It is to happen later, so its author confirms what and when.",
        lambda facts, route: route.outcome is Outcome.ACT and facts.waits,
    ),
    Guard(
        "overheard",
        Outcome.CONFIRM,
        "The message was not addressed to Relay, or reached it late, so its author confirms first.",
        lambda facts, route: (
            route.outcome is Outcome.ACT
            and (facts.late or (facts.others_spoke and not facts.addressed))
        ),
    ),
    Guard(
        "guessed",
        Outcome.CONFIRM,
        "The author's own words do not state exactly this, so they confirm first.",
        lambda facts, route: route.outcome is Outcome.ACT and not facts.stated,
    ),
)


def consent_is_enough(facts: Facts, route: Route) -> bool:
    """Whether a waiting request needs only the person whose name it would carry."""
    plain_change = route is Route.PM_WRITE and not facts.deletes and not _is_bulk(facts)
    return plain_change and facts.own_connection


def _is_bulk(facts: Facts) -> bool:
    return facts.changes + facts.deletes + facts.other_changes > MAX_UNAPPROVED_CHANGES
