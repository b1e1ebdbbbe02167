"""Facts and a threshold in, a verdict out. No Django, clock, network or randomness."""

from routing.router.guards import GUARDS, consent_is_enough
from routing.router.rules import RULES
from routing.router.types import ACTING, Facts, Intent, Outcome, Route, Verdict, require_fraction

__all__ = [
    "ACTING",
    "GUARDS",
    "RULES",
    "Facts",
    "Intent",
    "Outcome",
    "Route",
    "Verdict",
    "consent_is_enough",
    "decide",
]


def decide(facts: Facts, threshold: float) -> Verdict:
    require_fraction("threshold", threshold)
    unsure = facts.confidence < threshold
    rule = next(rule for rule in RULES if rule.when(facts, unsure))
    branch = next(branch for branch in rule.branches if branch.when(facts))
    route = branch.route
    guards = () if route is Route.IGNORE else GUARDS
    guard = next((guard for guard in guards if guard.when(facts, route)), None)
    return Verdict(
        route=route,
        rule=rule.number,
        guard=guard.name if guard else None,
        outcome=guard.outcome if guard else route.outcome,
        reason=guard.reason if guard else branch.reason,
    )
