"""Messages as Slack really sends them, from the signed event to the reply."""

import base64
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from routing.models import Decision, Job, Message
from routing.pipeline.slack.attachments import MAX_FETCHES, MAX_FILE_BYTES
from routing.reports import retention
from tests.fakes.claude import fails
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, BEN, BOT, DEV, OPS, OTHER_BOT, PRIVATE, SHARED, FakeSlack, world
from tests.support.code import claude, origin, repo  # noqa: F401

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
TRACE = "Traceback (most recent call last):\n  File 'pay.py', line 9\nKeyError: 'currency'"


def forward(text, **fields):
    return [{"is_share": True, "is_msg_unfurl": True, "author_name": "Cy", "text": text, **fields}]


@pytest.fixture
def asked(slack, claude, repo):  # noqa: F811
    """Ask a question that the built-in model reads and Claude answers.

    Returns the reply, and what Claude was shown.
    """

    def ask(text="@Relay what causes this?", answer="A missing currency.", **options):
        claude.respond = lambda asked: fails(529) if asked.shape == "Reading" else {"text": answer}
        post = slack.say(text, **options)
        assert claude.requests[-1].shape == "Answer"
        return slack.replies(post)[-1].text, claude.requests[-1].body["messages"][0]["content"]

    return ask


def attached(shown):
    return json.loads(shown[0]["text"]).get("attached", [])


@pytest.mark.parametrize(
    "message",
    [
        {"text": "@Relay _close ENG-6_"},
        {"text": "*@Relay move ENG-6 to Done*"},
        {"text": "@Relay move ENG-6 to *Done*"},
        {"text": "@Relay ~close ENG-4~ close ENG-6"},
        {"text": "> close ENG-4\n@Relay close ENG-6"},
        {"text": "@Relay close ENG-6", "attachments": forward("close ENG-4")},
    ],
)
def test_only_the_authors_own_words_are_obeyed_however_they_are_formatted(
    slack, status_of, message
):
    slack.say(**message)

    assert (status_of("ENG-6"), status_of("ENG-4")) == ("Done", "In Progress")


def test_a_status_of_two_words_in_bold(slack, status_of):
    slack.say("@Relay move ENG-10 to *In Review*")

    assert status_of("ENG-10") == "In Review"


@pytest.mark.parametrize(
    "message",
    [
        {"text": "> @Relay close ENG-4\nwho wrote this?"},
        {"text": "look", "attachments": forward(f"<@{BOT}> close ENG-4")},
    ],
)
def test_a_quoted_or_forwarded_mention_does_not_call_relay(slack, message):
    slack.say(**message)

    assert not (slack.posts or Message.objects.exists())


@pytest.mark.parametrize("label", ["linear.app/acme/issue/ENG-4/x", "linear.app/acme/…/x", ""])
def test_the_address_of_a_labelled_link_is_what_counts(slack, label):
    url = "https://linear.app/acme/issue/ENG-4/x"

    slack.say(f"<@{BOT}> close <{url}|{label}>", wire=True)

    assert Message.objects.get().text == f"@Relay close {url}"


def test_channels_are_named_unless_they_are_private(slack):
    slack.say("@Relay help with #ops and #leads")

    assert Message.objects.get().text == "@Relay help with #ops and #private-channel"


def test_a_renamed_bot_answers_to_its_new_name(slack, status_of):
    slack.change_user(BOT, profile={"real_name": "Scout", "display_name": "Scout"})

    slack.say("Scout, close ENG-4")
    slack.say("@Scout close ENG-6")
    slack.say("Scout seems slow, close ENG-1")

    assert (status_of("ENG-4"), status_of("ENG-6")) == ("Done", "Done")
    assert Message.objects.count() == 2


def test_the_mention_that_leads_to_an_invitation_is_answered(slack):
    channel = slack.add_channel("new", members=[ANA])
    ask = slack.say("@Relay show ENG-4", channel=channel)

    slack.invite_after(ask)

    assert ["Checkout total" in reply.text for reply in slack.replies(ask)] == [True]


def test_another_apps_request_is_not_obeyed_and_the_log_says_why(slack, status_of):
    step = slack.say("@Relay close ENG-4", user=OTHER_BOT, subtype="bot_message")
    slack.say("it fails on Safari", thread=step, user=BEN)

    decision = Decision.objects.get()
    assert (status_of("ENG-4"), slack.posts) == ("In Progress", [])
    assert "Another app or a workflow wrote it" in decision.reason

    slack.say("@Relay help", thread=step)
    assert Message.objects.filter(text="it fails on Safari").exists()


@pytest.mark.parametrize("user", ["USLACK", "USLACKBOT"])
def test_slacks_own_notices_get_no_reply(slack, user):
    slack.users[user] = world.user_json(user, "Slack")

    slack.say("You were removed from #dev", user=user, channel=slack.dm(user))

    assert not slack.posts


def test_a_text_file_is_read_with_its_secrets_masked(slack, asked):
    log = slack.upload("app.log", f"{TRACE}\ntoken xoxb-123456789012-123456789012-abcdefghijklmnop")

    reply, shown = asked(files=[log])

    assert attached(shown)[0]["text"] == f"{TRACE}\ntoken [secret removed]"
    assert "Not read" not in reply


def test_a_thread_that_opens_with_only_a_snippet_or_a_stub_of_one(slack, asked):
    snippet = slack.upload("trace.txt", TRACE.encode("utf-16"), mode="snippet")
    opening = slack.say("", files=[{"id": snippet["id"], "file_access": "check_file_info"}])

    _, shown = asked(thread=opening)

    assert [(one["source"], one["text"]) for one in attached(shown)] == [("trace.txt", TRACE)]


def test_a_screenshot_goes_to_claude(slack, asked):
    reply, shown = asked(files=[slack.upload("error.png", PNG, "image/png")])

    assert base64.b64decode(shown[-1]["source"]["data"]) == PNG
    assert "Not read" not in reply


def test_a_file_that_only_claims_to_be_an_image_is_named(slack, asked):
    reply, shown = asked(files=[slack.upload("error.png", b"not one", "image/png")])

    assert len(shown) == 1
    assert "Not read: error.png (it is not a PNG" in reply


def test_what_was_not_read_is_named_once(slack):
    opening = slack.say("look", files=[slack.upload("error.png", PNG, "image/png")])
    files = [
        slack.upload("spec.pdf", b"%PDF", "application/pdf"),
        slack.upload("core", b"\0\1", "application/octet-stream"),
        slack.upload("huge.log", "x" * (MAX_FILE_BYTES + 1)),
        slack.upload("lying.log", "x" * (MAX_FILE_BYTES + 1), size=1),
        slack.upload("fine.log", "x"),
    ]

    slack.say("@Relay show ENG-4", thread=opening, files=files)
    slack.say("@Relay show ENG-5", thread=opening)

    first, second = (reply.text for reply in slack.replies(opening))
    assert "Checkout total" in first
    assert "Not read: error.png (only Claude" in first
    assert "spec.pdf (I read only text files and images); core (I read only" in first
    assert first.count("(it is larger than 100 KB)") == 2
    assert "fine.log" not in first
    assert "Not read" not in second


def test_one_request_downloads_only_so_many_files(slack):
    files = [slack.upload(f"{number}.log", "x") for number in range(MAX_FETCHES + 1)]

    ask = slack.say("@Relay show ENG-4", files=files)

    assert sum(call.method == "GET" for call in slack.calls) == MAX_FETCHES
    assert f"Not read: {MAX_FETCHES}.log (" in slack.replies(ask)[0].text


@pytest.mark.parametrize("redirected", [False, True])
def test_the_token_goes_to_no_other_host(slack, redirected):
    with FakeSlack() as elsewhere:
        url = f"{elsewhere.url}/files-pri/F0/download"
        file = slack.upload("notes.txt", "x", **({} if redirected else {"url_private": url}))
        slack.misbehave(Fault(Answer("", 302, {"Location": url})), on="/files-pri/")

        ask = slack.say("@Relay show ENG-4", files=[file])

        assert not elsewhere.calls
    assert "Not read: notes.txt" in slack.replies(ask)[0].text


def test_an_app_without_the_newer_scopes_keeps_working(slack, chen, client):
    scopes = slack.tokens[slack.bot_token].scopes
    scopes -= world.NEWER_SCOPES
    client.force_login(chen.user, backend="django.contrib.auth.backends.ModelBackend")
    page = "/w/acme/settings/slack/"
    assert "Reinstall the app" not in client.get(page).text
    assert "files:read" in client.post(page, follow=True).text

    ask = slack.say("@Relay show ENG-4", files=[slack.upload("app.log", TRACE, preview="Trace")])

    assert "Checkout total" in slack.replies(ask)[0].text
    assert "the scope files:read; I read its preview" in slack.replies(ask)[0].text
    assert Message.objects.get().attached[0].text == "Trace"


@pytest.mark.parametrize("channel", [DEV, OPS])
def test_a_linked_message_is_read(slack, asked, channel):
    report = slack.write("Refunds go *twice*", user=BEN, thread=slack.write("hi", channel=channel))

    _, shown = asked(f"@Relay what causes {slack.link_to(report)}")

    assert [(one["source"], one["text"]) for one in attached(shown)] == [
        ("Ben", "Refunds go twice")
    ]


@pytest.mark.parametrize(("source", "asked_in"), [(PRIVATE, DEV), ("dm", DEV), (OPS, SHARED)])
def test_a_linked_message_is_not_shown_to_a_wider_audience(slack, source, asked_in):
    secret = slack.write("Layoffs on Friday", channel=slack.dm(ANA) if source == "dm" else source)

    ask = slack.say(f"@Relay show ENG-4 {slack.link_to(secret)}", channel=asked_in)

    assert "Layoffs" not in str([*Message.objects.values(), slack.posts])
    assert asked_in == SHARED or "Not read: a linked message" in slack.replies(ask)[0].text


@pytest.mark.parametrize("joined", [False, True])
def test_the_alert_and_the_trace_of_a_long_thread_are_not_lost(slack, asked, joined):
    alert = slack.write("Payments are failing", user=OTHER_BOT)
    if joined:
        slack.say("@Relay stop", thread=alert)
    add = slack.say if joined else slack.write
    for number in range(45):
        add(f"```{TRACE}```" if number == 8 else f"remark {number}", thread=alert, user=BEN)
        if number == 9:
            add("Now at 40%", thread=alert, user=OTHER_BOT)

    _, shown = asked(thread=alert)

    said = [text for _, text in json.loads(shown[0]["text"])["thread_so_far"]]
    assert said[0] == "Payments are failing"
    assert {f"```\n{TRACE}\n```", "Now at 40%", "remark 44"} <= set(said)
    assert "remark 10" not in said


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("words", ["@Ben it is hunter2", "@Relay comment on ENG-4: use hunter2"])
def test_words_that_were_taken_out_stay_only_in_the_log(slack, asked, claude, words, edited):  # noqa: F811
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("routing.services.claude.client", lambda *given, **options: None)
        opening = slack.say("@Relay show ENG-4")
        slip = slack.say(words, thread=opening, attachments=forward("or swordfish"))
        slip.extra.pop("attachments")
        slack.edit(slip, words.replace("hunter2", "the vault")) if edited else slack.delete(slip)

    _, shown = asked(thread=opening)

    assert "hunter2" not in str(shown) and "swordfish" not in str(shown)
    assert ("the vault" in str(shown)) == edited
    assert Message.objects.filter(text__contains="hunter2").exists() == ("@Relay" in words)


def test_a_deleted_file_is_forgotten(slack):
    ask = slack.say("@Relay show ENG-4", files=[slack.upload("env", "hunter2")])

    slack.delete_file(ask)

    assert "hunter2" not in str([*Message.objects.values(), *Job.objects.values()])
    assert len(slack.replies(ask)) == 1


def test_an_edit_that_arrives_after_the_deletion_brings_nothing_back(slack):
    ask = slack.say("@Relay show ENG-4")
    slack.delete(ask)

    ask.deleted = False
    slack.edit(ask, "@Relay show ENG-4 hunter2")

    assert Message.objects.get().current_text == ""


def test_retention_erases_attachments_and_edits(slack):
    ask = slack.say("@Relay show ENG-4", files=[slack.upload("pay.log", TRACE)])
    slack.edit(ask, "@Relay show ENG-4 about pay.py")
    assert str(list(Message.objects.values())).count("pay.py") == 2
    Message.objects.update(sent_at=timezone.now() - timedelta(days=91))

    retention.erase_old_text()

    assert "pay." not in str([*Message.objects.values(), *Job.objects.values()])


def test_a_table_and_struck_text_in_an_answer_are_readable(asked):
    reply, _ = asked(answer="| Job | State |\n|---|---|\n| build | ~~red~~ green |")

    assert "Job: build; State: ~red~ green" in reply


def test_a_long_japanese_answer_replaces_its_placeholder(asked):
    reply, _ = asked(answer="決済が失敗しています。" * 250)

    assert reply.count("決済") == 250
