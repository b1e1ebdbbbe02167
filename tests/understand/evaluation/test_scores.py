import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing.router import Facts, Intent, Route, decide
from routing.understand.evaluation import scores
from routing.understand.evaluation.scores import Judged

readings = st.lists(
    st.builds(
        Judged,
        real=st.sampled_from(Intent),
        read=st.sampled_from(Intent),
        confidence=st.sampled_from(scores.THRESHOLDS) | st.floats(0, 1),
        may_ask=st.booleans(),
    ),
    max_size=12,
)


def route(each, threshold):
    facts = Facts(
        intent=each.read,
        confidence=each.confidence,
        addressed=each.may_ask,
        in_thread=True,
        repo_matched=True,
        action_matched=True,
    )
    return decide(facts, threshold).route


@given(readings)
def test_the_sweep_counts_what_the_router_would_do(judged):
    for row in scores.sweep(judged):
        routed = [(each, route(each, row.threshold)) for each in judged]
        quiet, asks = Route.IGNORE, Route.CLARIFY
        requests = set(Intent) - {Intent.IGNORE, Intent.CHIT_CHAT}

        assert row.wrong_actions == sum(
            to not in (quiet, asks) and not j.is_right for j, to in routed
        )
        assert row.needless_questions == sum(to is asks and j.is_right for j, to in routed)
        assert row.missed == sum(to is quiet and j.real in requests for j, to in routed)


def test_calibration_error_weighs_each_band_by_its_size():
    def judged(confidence, read):
        return Judged(real=Intent.QUESTION, read=read, confidence=confidence)

    sure = [judged(1.0, Intent.QUESTION)] * 2 + [judged(0.9, Intent.IGNORE)]
    bands = scores.calibration([*sure, judged(0.5, Intent.QUESTION)])

    assert scores.calibration_error(bands) == pytest.approx((0.9 + 0.5) / 4)
