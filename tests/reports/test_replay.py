from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from routing import router
from routing.reports import replay as replaying
from routing.reports.replay import Behaviour, replay
from routing.router import Facts, Intent

MONTH_AGO = timezone.now() - timedelta(days=30)


def test_replaying_groups_equals_replaying_each_decision(workspace, decide, monkeypatch):
    monkeypatch.setattr(replaying, "MAX_EXAMPLES", 1000)
    chance = Random(1)
    flags = [name for name, kind in Facts.__annotations__.items() if kind is bool]
    edges = [0, 0.3, 0.599999, 0.6, 0.600001, 0.705, 0.71, 1]
    decisions = [
        decide(
            intent=chance.choice(list(Intent)),
            confidence=chance.choice([*edges, chance.random()]),
            changes=chance.choice([0, 1, 10, 11]),
            deletes=chance.choice([0, 0, 1]),
            **{name: chance.random() < 0.5 for name in chance.sample(flags, 4)},
        )
        for _ in range(300)
    ]

    for proposed in edges:
        result = replay(workspace, proposed, since=MONTH_AGO)

        verdicts = {
            each.pk: (router.decide(each.facts, 0.6), router.decide(each.facts, proposed))
            for each in decisions
        }
        moves = {pk: tuple(map(Behaviour.of, pair)) for pk, pair in verdicts.items()}
        assert result.moves == Counter(moves.values())
        assert result.between == sum(
            (each.confidence < 0.6) != (each.confidence < proposed) for each in decisions
        )
        assert result.rules == Counter(after.rule for _, after in verdicts.values())
        assert result.guards == Counter(after.guard for _, after in verdicts.values())
        assert {each.row["id"]: (each.before, each.after) for each in result.examples} == {
            pk: verdicts[pk] for pk, (before, after) in moves.items() if before is not after
        }


@pytest.mark.parametrize(("confidence", "position"), [(0, 0), (0.579, 28), (0.58, 29), (1, 49)])
def test_a_confidence_falls_in_the_bin_that_it_opens(workspace, decide, confidence, position):
    decide(confidence=confidence)

    bins = replay(workspace, 0.6, since=MONTH_AGO).bins

    assert [index for index, moves in enumerate(bins) if moves] == [position]


def test_only_the_newest_of_the_period_are_replayed(workspace, decide, monkeypatch):
    decide(at=MONTH_AGO - timedelta(days=1))
    decisions = [decide(confidence=0.7) for _ in range(3)]
    whole = replay(workspace, 0.8, since=MONTH_AGO)
    monkeypatch.setattr(replaying, "MAX_DECISIONS", 2)
    capped = replay(workspace, 0.8, since=MONTH_AGO)

    assert (whole.moves.total(), capped.moves.total()) == (3, 2)
    assert [each.row["id"] for each in capped.examples] == [decisions[2].pk, decisions[1].pk]
