from datetime import timedelta

import pytest
from django.utils import timezone

from routing.reports import listing
from routing.reports.listing import Criteria, DecisionList


def ids(page):
    return [row["id"] for row in page.rows]


@pytest.mark.parametrize("words", ["", "changed"])
def test_pages_cover_every_decision_once_in_both_directions(workspace, decide, monkeypatch, words):
    monkeypatch.setattr(listing, "PAGE_SIZE", 3)
    now = timezone.now()  # Several share one instant, across the edge of a page.
    newest_first = [decide(at=now + timedelta(seconds=n // 4)).pk for n in range(10)][::-1]
    found = DecisionList(workspace, Criteria(words=words))

    pages = [found.page()]
    while pages[-1].has_older:
        pages.append(found.page(before=ids(pages[-1])[-1]))

    assert [pk for page in pages for pk in ids(page)] == newest_first
    assert [page.has_newer for page in pages] == [False, True, True, True]
    assert [found.page(after=ids(page)[0]) for page in pages[1:]] == pages[:-1]
    assert [pk for batch in found.batches(4) for pk in batch] == newest_first


@pytest.mark.parametrize("few", [0, listing.MAX_SORTED_IDS])
def test_a_filter_gives_the_same_rows_by_id_as_by_walking(workspace, decide, bo, monkeypatch, few):
    monkeypatch.setattr(listing, "MAX_SORTED_IDS", few)
    named, bulk, approved, rejected, cancelled, unsure = (
        decide(ticket="ENG-4"),
        *(decide() for _ in range(4)),
        decide(confidence=0.3),
    )
    bulk.effects.create(workspace=workspace, name="0", ticket="ENG-4")
    named.flags.create(workspace=workspace)
    bulk.flags.create(workspace=workspace, resolved_at=timezone.now())
    for decision, ending in (
        (approved, {"approved_by": bo}),
        (rejected, {"decided_by": bo, "state": "rejected"}),
        (cancelled, {"decided_by": bo, "state": "withdrawn"}),
    ):
        decision.approvals.create(workspace=workspace, expires_at=timezone.now(), **ending)

    def matching(**criteria):
        return ids(DecisionList(workspace, Criteria(**criteria)).page())

    assert matching(tickets=["ENG-4"]) == [bulk.pk, named.pk]
    assert matching(approver_id=bo.pk) == [rejected.pk, approved.pk]
    assert matching(confidence=(0.3, 0.3)) == [unsure.pk]
    assert matching(flagged=True) == [named.pk]
    assert matching(tickets=["ENG-4"], confidence=(0, 0.5)) == []
    assert matching(tickets=["ENG-4"], equal={"route": "clarify"}) == []


def test_the_values_on_offer_are_those_in_use(workspace, decide):
    for action in ("ship", "", "build", "ship"):
        decide(action=action)

    assert listing.values_of(workspace, "action") == ["build", "ship"]


def test_a_search_pages_through_each_matching_request_of_a_message(workspace, chat, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    parts = [{"intent": "code_task", "confidence": level} for level in (0.1, 0.2, 0.3)]
    for _ in range(2):
        chat.say("zebra", understood=parts)
    newest_first = list(workspace.decisions.order_by("-pk").values_list("pk", flat=True))
    found = DecisionList(workspace, Criteria(words="zebra"))
    pages = [newest_first[start : start + 2] for start in (0, 2, 4)]
    assert list(found.batches(2)) == pages
    assert ids(found.page(after=pages[2][0])) == pages[1]
    first_parts = DecisionList(workspace, Criteria(words="zebra", confidence=(0, 0.1)))
    assert ids(first_parts.page()) == newest_first[2::3]
