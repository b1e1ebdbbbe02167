from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from routing.reports.overview import by_day


def test_each_day_has_its_routes_ask_rate_wait_and_spend(workspace, decide):
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    late_yesterday = midnight - timedelta(microseconds=1)
    decide(at=midnight - timedelta(days=3))
    decide(at=late_yesterday, confidence=0.1)
    for facts in ({"intent": "chit_chat"}, {"confidence": 0.1}, {}, {}, {}):
        decision = decide(at=midnight, **facts)
    for minutes, state in (1, "approved"), (5, "rejected"), (60, "approved"), (999, "expired"):
        decision.approvals.create(
            workspace=workspace,
            state=state,
            created_at=midnight - timedelta(minutes=minutes),
            decided_at=midnight,
            expires_at=midnight,
        )
    for cost in ("0.25", "0.5"):
        workspace.model_calls.create(input_tokens=1, output_tokens=1, cost=Decimal(cost))

    empty, yesterday, today = by_day(workspace, 3).values()

    assert (empty.decisions, empty.ask_rate, empty.median_wait) == (0, None, None)
    assert (yesterday.routes, yesterday.ask_rate) == ({"clarify": 1}, 1)
    assert today.routes == {"ignore": 1, "clarify": 1, "answer": 3}
    assert (today.ask_rate, today.median_wait) == (0.25, timedelta(minutes=5))
    assert today.spend == Decimal("0.75")
