from decimal import Decimal

import pytest
from django.utils.html import escape

from routing.router import GUARDS, RULES

PAGE = "/w/acme/settings/workflow/"
LIMITS = {"approval_hours": 24, "retention_days": 30, "daily_spend_cap": "5"}


@pytest.fixture
def admin(as_person, chen):
    return as_person(chen)


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        *((typed, 0.7) for typed in ("0.7", "0,7", "70%", " 70 % ", ".7", ",70", "７０％")),
        *(("0", 0), ("1", 1), ("100%", 1), ("57%", 0.57), ("0.655", 0.655)),
    ],
)
def test_the_threshold_is_saved_however_it_is_typed(workspace, admin, chen, typed, saved):
    admin.post(PAGE, {"threshold": typed})

    workspace.refresh_from_db()
    assert workspace.threshold == saved
    event = workspace.audit_events.get()
    assert (event.actor, event.changes) == (chen, {"ask when unsure": [0.6, saved]})


@pytest.mark.parametrize("typed", ["1.5", "nan", "inf", "-0.1", "", "101%", "70", "0.7.1", "high"])
def test_any_other_threshold_gets_a_clear_error(workspace, admin, typed):
    preview = admin.get(PAGE, {"threshold": typed}, headers={"HX-Request": "true"})
    response = admin.post(PAGE, {"threshold": typed})

    for page in (preview, response):
        assert "Give a number from 0 to 1, such as 0.7 or 70%." in page.text
    workspace.refresh_from_db()
    assert workspace.threshold == 0.6


def test_the_preview_saves_nothing_and_hides_private_text(workspace, admin, decide):
    decide("a walrus", confidence=0.7, private=True)
    decide("a narwhal", confidence=0.7, in_thread=True, addressed=False)
    decide("a seal", confidence=0.8)

    page = admin.get(PAGE, {"threshold": "0.8"}, headers={"HX-Request": "true"}).text

    assert "At 0.80, 2 of 3 messages would change" in page
    assert "would get silence instead of going ahead" in page
    assert [word in page for word in ("walrus", "narwhal", "a seal")] == [False, True, False]
    workspace.refresh_from_db()
    assert workspace.threshold == 0.6


def test_the_page_lists_the_routers_own_tables_in_order(admin):
    page = admin.get(PAGE).text

    lines = [*(b.reason for rule in RULES for b in rule.branches), *(g.reason for g in GUARDS)]
    places = [page.index(escape(line)) for line in lines]
    assert places == sorted(places)


@pytest.mark.parametrize(("typed", "cap"), [("$7.50", "7.5"), ("7,50", "7.5"), ("1,000", "1000")])
def test_the_limits_are_saved_and_audited(workspace, admin, typed, cap):
    admin.post(PAGE, LIMITS | {"daily_spend_cap": typed})

    workspace.refresh_from_db()
    assert (workspace.approval_hours, workspace.retention_days) == (24, 30)
    assert (workspace.daily_spend_cap, workspace.needs_second_person) == (Decimal(cap), False)
    assert workspace.audit_events.get().changes["keep message text for (days)"] == [90, 30]


@pytest.mark.parametrize(
    "bad", [{"retention_days": 0}, {"approval_hours": "soon"}, {"daily_spend_cap": "nan"}]
)
def test_one_bad_limit_saves_none(workspace, admin, bad):
    assert "errorlist" in admin.post(PAGE, LIMITS | bad).text

    assert not workspace.audit_events.exists()
