import ast
import itertools
import sys
from dataclasses import replace
from math import nan, nextafter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing import router
from routing.router import Facts, Intent, Outcome, Route, decide

THRESHOLD = 0.6
RULE_FLAGS = (
    "addressed",
    "in_thread",
    "clarifying_question",
    "needs_repo",
    "repo_matched",
    "action_matched",
    "own_connection",
)
GUARD_FLAGS = (
    "outsider",
    "channel_open",
    "action_allowed",
    "action_needs_approval",
    "others_spoke",
    "late",
    "stated",
)

fractions = st.floats(0, 1)
any_facts = st.builds(
    Facts,
    intent=st.sampled_from(Intent),
    confidence=fractions,
    changes=st.integers(0, 12),
    deletes=st.integers(0, 2),
    **dict.fromkeys(RULE_FLAGS + GUARD_FLAGS, st.booleans()),
)


def plain_route(f):
    unsure = f.confidence < THRESHOLD
    if f.intent in ("ignore", "chit_chat"):
        return 1, "ignore"
    if f.in_thread and not f.addressed and unsure:
        return 2, "ignore"
    if f.clarifying_question:
        return 3, "clarify"
    if unsure:
        return 4, "clarify"
    if f.intent == "question":
        return 5, "clarify" if f.needs_repo and not f.repo_matched else "answer"
    if f.intent == "code_task":
        return 6, "plan" if f.repo_matched else "clarify"
    if f.intent == "run_action":
        return 7, "run_action" if f.action_matched else "clarify"
    if f.deletes or (f.changes and f.own_connection):
        return 8, "pm_write"
    return 8, "pm_do" if f.changes else "pm_read"


def plain_outcome(f, route):
    if route == "ignore":
        return None, "silence"
    if route in ("clarify", "answer", "pm_read"):
        return ("outsider", "refuse") if f.outsider and not f.channel_open else (None, "reply")
    if f.outsider:
        return "outsider", "refuse"
    if route == "run_action":
        if not f.action_allowed:
            return "not_allowed", "refuse"
        if f.action_needs_approval or f.own_connection:
            return "action_needs_approval", "approval"
    elif route != "plan" and f.changes + f.deletes > 10:
        return "bulk", "approval"
    if route in ("plan", "pm_write"):
        return None, "approval"
    if f.late or (f.others_spoke and not f.addressed):
        return "overheard", "confirm"
    return (None, "act") if f.stated else ("guessed", "confirm")


@pytest.mark.parametrize("intent", Intent)
@pytest.mark.parametrize(
    "confidence", [nextafter(THRESHOLD, 0), THRESHOLD, nextafter(THRESHOLD, 1)]
)
def test_the_tables_agree_with_plain_ifs_on_every_combination(intent, confidence):
    names = RULE_FLAGS + GUARD_FLAGS
    for values in itertools.product([False, True], repeat=len(names)):
        flags = dict(zip(names, values, strict=True))
        for changes, deletes in [(0, 0), (10, 0), (11, 0), (0, 1), (10, 1)]:
            facts = Facts(
                intent=intent, confidence=confidence, changes=changes, deletes=deletes, **flags
            )
            rule, route = plain_route(facts)
            verdict = decide(facts, THRESHOLD)
            found = (verdict.rule, verdict.route, verdict.guard, verdict.outcome)
            assert found == (rule, route, *plain_outcome(facts, route)), facts


@given(any_facts, fractions)
def test_no_delete_skips_approval(facts, threshold):
    facts = replace(facts, intent=Intent.PM_ACTION, deletes=facts.deletes + 1)
    verdict = decide(facts, threshold)
    assert verdict.route in (Route.IGNORE, Route.CLARIFY, Route.PM_WRITE)
    assert verdict.outcome not in (Outcome.ACT, Outcome.CONFIRM)
    assert not router.consent_is_enough(facts, verdict.route)


@given(any_facts, fractions)
def test_nothing_in_a_persons_name_skips_approval(facts, threshold):
    verdict = decide(replace(facts, own_connection=True), threshold)
    assert verdict.outcome not in (Outcome.ACT, Outcome.CONFIRM)


@given(any_facts, fractions)
def test_no_guard_loosens_an_outcome_or_breaks_a_silence(facts, threshold):
    verdict = decide(facts, threshold)
    assert verdict.outcome.strictness >= verdict.route.outcome.strictness
    assert (verdict.outcome is Outcome.SILENCE) == (verdict.route is Route.IGNORE)


@given(any_facts, fractions, fractions)
def test_raising_the_threshold_never_turns_asking_or_silence_into_acting(facts, one, other):
    lower, higher = (decide(facts, threshold).route for threshold in sorted([one, other]))
    assert higher in (lower, Route.CLARIFY, Route.IGNORE)


@pytest.mark.parametrize("value", [-0.1, 1.1, nan])
def test_a_number_outside_zero_to_one_stops_the_request(value):
    with pytest.raises(ValueError, match="confidence"):
        Facts(intent=Intent.PM_ACTION, confidence=value)
    with pytest.raises(ValueError, match="threshold"):
        decide(Facts(intent=Intent.PM_ACTION, confidence=1), value)


def test_the_router_imports_only_the_pure_standard_library():
    pure = sys.stdlib_module_names - {"time", "datetime", "random", "socket", "os"}
    for path in Path(router.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                assert module.startswith("routing.router") or module.split(".")[0] in pure
