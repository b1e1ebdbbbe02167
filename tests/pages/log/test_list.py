import csv
import io
import json
import re
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from relay.pages.log import views
from routing.reports import export, listing
from routing.services import trying

LOG = "/w/acme/log/"


@pytest.fixture
def support(as_person, dara):
    return as_person(dara)


@pytest.fixture
def shown(support):
    def ids(**query):
        page = support.get(LOG, query).text
        return [int(pk) for pk in re.findall(rf'href="{LOG}(\d+)/"', page)]

    return ids


def download(client, **query):
    response = client.get(f"{LOG}export/", query)
    assert response.streaming
    return response.getvalue().decode("utf-8-sig")


def test_each_filter_narrows_the_list(workspace, decide, shown, bo, chen):
    channel = workspace.channels.create(source="slack", external_id="C1", name="#ops")
    decide("other", at=datetime(2026, 3, 2, 0, 0, tzinfo=UTC))
    wanted = decide(
        "delete the walrus",
        by=chen,
        thread=workspace.threads.create(channel=channel),
        at=datetime(2026, 3, 1, 23, 30, tzinfo=UTC),
        intent="pm_action",
        confidence=0.7,
        deletes=11,
        ticket="ENG-4",
        action="ship",
        model="built-in",
    )
    wanted.approvals.create(workspace=workspace, expires_at=wanted.created_at, approved_by=bo)
    wanted.flags.create(workspace=workspace)

    for name, *spellings in (
        ("q", "walrus"),
        ("route", "pm_write", " PM_WRITE ", "pm-write"),
        ("intent", "pm_action"),
        ("rule", "8"),
        ("guard", "bulk"),
        ("outcome", "approval", "Approval"),
        ("person", chen.pk, "@chen"),
        ("approver", bo.pk, "Bo"),
        ("channel", channel.pk, "ops", "#OPS"),
        ("ticket", "ENG-4", "eng 4", "eng4", "#ENG–4"),
        ("action", "ship"),
        ("model", "built-in"),
        ("flagged", "open"),
        ("max_confidence", "0.7", "0,7", "70%"),
        ("until", "2026-03-01", "1 March 2026", "2026/3/1"),
    ):
        for spelling in spellings:
            assert shown(**{name: spelling}) == [wanted.pk], (name, spelling)
    assert wanted.pk not in shown(min_confidence="0.71") + shown(since="2026-03-02")
    assert wanted.pk in shown(since="2026-03-02", zone="Europe/Paris")
    assert len(shown()) == len(shown(route="", before="junk")) == 2


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ({"route": "pm_wirte"}, "There is no “pm_wirte”."),
        ({"person": "9" * 30}, "There is no"),
        ({"min_confidence": "nan"}, "Give a number from 0 to 1"),
        ({"since": "01/02/2027"}, "such as 2027-01-31"),
        ({"until": "9999-12-31"}, "such as 2027-01-31"),
        ({"since": "2027-02-01", "until": "2027-01-01"}, "It comes before “From”."),
        ({"since": "2027-02-01", "zone": "../etc"}, "such as Europe/Paris"),
        ({"q": " ".join("abcdefghijklm")}, "at most 12 words"),
        ({"q": "a\x00"}, "Null characters"),
    ],
)
def test_a_bad_filter_is_named_and_never_dropped_in_silence(decide, support, query, problem):
    decide("walrus")

    page, exported = support.get(LOG, query).text, support.get(f"{LOG}export/", query)

    assert problem in page
    assert "walrus" not in page
    assert exported.status_code == 400


def test_the_channel_filter_offers_no_dms(workspace, support):
    workspace.channels.create(source="slack", external_id="C1", name="#ops")
    workspace.channels.create(source="slack", external_id="D1", name="a DM", kind="direct")

    page = support.get(LOG).text

    assert "#ops" in page and "a DM" not in page


def test_people_s_text_stays_text(workspace, add_person, decide, support):
    channel = workspace.channels.create(source="slack", external_id="C1", name="<u>room")
    thread = workspace.threads.create(channel=channel)
    decide("<u>said", by=add_person("<u>who"), thread=thread, action="<u>action")

    page = support.get(LOG, {"q": "<u>said"}).text

    assert "<u>" not in page
    assert all(f"&lt;u&gt;{word}" in page for word in ("said", "who", "room", "action"))


@pytest.mark.parametrize("reader", ["dara", "chen"])
def test_private_text_is_in_no_list_search_or_export(request, as_person, decide, reader):
    client = as_person(request.getfixturevalue(reader))
    decision = decide("secret walrus", private=True)

    page = client.get(LOG).text

    assert f"{LOG}{decision.pk}/" in page
    assert "walrus" not in page + download(client) + download(client, format="jsonl")
    assert "No decision matches" in client.get(LOG, {"q": "walrus"}).text


def test_an_export_follows_the_filters_across_batches(workspace, decide, support, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 2)
    texts = ['a "quoted", line\nand é', "b", "c"]
    for text in texts:
        decide(text)
    decide("thanks", intent="chit_chat")

    table = list(csv.DictReader(io.StringIO(download(support, route="answer"))))
    lines = download(support, route="answer", format="jsonl").splitlines()

    assert [row["text"] for row in table] == texts[::-1]
    assert [json.loads(line)["text"] for line in lines] == texts[::-1]
    assert list(table[0]) == list(json.loads(lines[0]))
    assert workspace.audit_events.filter(name="log.exported").count() == 2


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@Relay hi", "\t=1", "\r=1", " =1", "＝1"])
def test_no_cell_becomes_a_formula(add_person, decide, support, text):
    decide(text, by=add_person("=Eve"))

    (row,) = csv.DictReader(io.StringIO(download(support), newline=""))

    assert (row["text"], row["author_name"]) == (f"'{text}", "'=Eve")


def test_the_address_holds_only_the_filters_that_are_set(support):
    query = {"q": "", "route": "PLAN", "person": "", "zone": "Europe/Paris"}

    response = support.get(LOG, query, headers={"HX-Request": "true"})

    assert response["HX-Push-Url"] == f"{LOG}?route=plan"
    assert "<html" not in response.text


@pytest.mark.parametrize(
    "path", ["log/", "log/?q=changed", "log/{}/", "overview/", "settings/workflow/?threshold=1"]
)
def test_query_counts_do_not_grow_with_the_rows_shown(
    workspace, as_person, ana, chen, add_person, decide, path
):
    client, thread = as_person(chen), trying.new_thread(ana)
    subject = decide(thread=thread)

    def queries_with_more(names):
        for name in names:
            person = add_person(name)
            decision = decide(by=person, thread=thread, action=name, model=name)
            decision.message.replies.create(workspace=workspace, name="reply", text="Hello")
            subject.flags.create(workspace=workspace, raised_by=person)
            subject.effects.create(workspace=workspace, name=name)
            subject.audit_events.create(workspace=workspace, name="seen", actor=person)
            subject.approvals.create(
                workspace=workspace, expires_at=subject.created_at, approved_by=person
            )
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/w/acme/{path.format(subject.pk)}").status_code == 200
        return len(queries)

    assert queries_with_more("z") == queries_with_more("pqrstuv")


def test_the_matches_are_counted_up_to_a_limit(as_person, dara, decide, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    for module in listing, views:
        monkeypatch.setattr(module, "MAX_COUNTED", 3)
    for text in "walrus", "walrus", "walrus", "seal":
        decide(text)

    for words, count in ("seal", "1 decision<"), ("walrus", "3 decisions"), ("", "More than 3"):
        assert f">{count}" in as_person(dara).get("/w/acme/log/", {"q": words}).text


def test_two_people_of_one_name_are_told_apart(as_person, workspace, dara, decide):
    other = workspace.people.create(name="Ana")
    workspace.identities.create(person=other, source="slack", external_id="U7")
    decide(), decide(by=other)

    page = as_person(dara).get("/w/acme/log/").text

    assert all(f"· {name} ·" in page for name in ("Ana (ana)", "Ana (Slack U7)"))
    assert f'"{other.pk}">Ana (Slack U7)</option>' in page
