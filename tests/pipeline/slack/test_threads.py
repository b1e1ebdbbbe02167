import pytest

from routing.models import Decision, Message
from routing.models.tickets import SampleStore
from tests.fakes.slack import ANA, BEN, CY, OTHER_BOT, PRIVATE


def test_what_was_said_before_is_read_once_and_then_comes_from_the_store(slack, model_requests):
    slack.page_size = 2
    alert = slack.write("", user=OTHER_BOT, attachments=[{"fallback": "5xx on /checkout"}])
    for text in ("Only in Safari", "Since Monday", "cc @Cy"):
        slack.write(text, user=BEN, thread=alert)

    slack.say("@Relay show ENG-1", thread=alert)
    fetches = len(slack.calls_to("conversations.replies"))
    slack.say("@Relay show ENG-2", thread=alert)

    before = ["5xx on /checkout", "Only in Safari", "Since Monday", "cc @Cy"]
    assert [turn.text for turn in model_requests[0].thread] == before
    assert [turn.text for turn in model_requests[1].thread][:5] == [*before, "@Relay show ENG-1"]
    assert len(slack.calls_to("conversations.replies")) == fetches
    assert Decision.objects.count() == 2


def test_file_a_ticket_for_this_uses_the_thread(slack, workspace):
    report = slack.write("Invoices show the wrong VAT number", user=BEN)

    slack.say("@Relay file a ticket for this", thread=report)
    slack.click(slack.replies(report)[-1], "Confirm", user=ANA)

    ticket = SampleStore(workspace.pk).find("ENG-21").ticket
    assert "wrong VAT number" in ticket.title
    assert f"p{report.ts.replace('.', '')}" in ticket.description or report.ts in ticket.description


def test_a_reply_that_arrives_before_the_request_is_handled_is_kept(slack, client, worker):
    ask = slack.write("@Relay show ENG-4")
    body, headers = slack.signed(slack.events_for(ask)[0])
    client.post("/hooks/acme/slack", body, content_type="application/json", headers=headers)

    slack.say("thanks", thread=ask)

    assert Decision.objects.count() == 2


def test_a_follow_up_needs_no_mention(slack, status_of):
    ask = slack.say("@Relay show ENG-4")

    slack.say("close it", thread=ask)

    assert status_of("ENG-4") == "Done"


@pytest.mark.parametrize(
    "text", ["@Ana can you look?", "Ana, we should fix login", "we should fix login", "thanks!"]
)
def test_talk_between_people_gets_silence_and_a_log_row(slack, text):
    ask = slack.say("@Relay show ENG-4")

    slack.say(text, user=BEN, thread=ask)

    assert len(slack.replies(ask)) == 1
    assert Decision.objects.latest("pk").outcome == "silence"


@pytest.mark.parametrize("words", ["Relay, stop", "mute", "@Relay MUTE!"])
def test_relay_leaves_a_thread_until_it_is_mentioned_again(slack, model_requests, words):
    ask = slack.say("@Relay show ENG-4")

    slack.say(words, thread=ask)
    slack.say("show ENG-5", thread=ask)
    slack.say("mute", thread=ask)
    assert "stay out" in slack.replies(ask)[-1].text
    assert (len(slack.replies(ask)), len(model_requests)) == (2, 1)

    slack.say("@Relay show ENG-6", thread=ask)
    slack.say("show ENG-7", thread=ask)
    assert "ENG-7" in slack.replies(ask)[3].text


def test_the_person_whom_relay_is_asked_to_tell_is_really_mentioned(slack):
    ask = slack.say("@Relay tell @Ben the status of ENG-4")

    (reply,) = slack.replies(ask)
    assert reply.pings == {BEN}
    assert "In Progress" in reply.text


def test_of_two_people_with_one_name_the_one_meant_is_recorded(slack):
    slack.change_user(CY, profile={"real_name": "Cy", "display_name": "Ben"}, tell=False)

    slack.say("@Relay ask @Ben and @Cy")

    assert len(set(Message.objects.get().mentions.values())) == 2


def test_a_ticket_title_pings_nobody(slack):
    slack.say('@Relay rename ENG-1 to "<!channel> outage <@U0BEN>"')
    slack.say("@Relay show ENG-1")

    assert "<!channel> outage" in slack.posts[-1].text
    assert [post.pings for post in slack.posts] == [set(), set()]


@pytest.mark.parametrize("by_tap", [True, False])
def test_the_answer_to_relays_question_lets_the_request_go_on(slack, repos, planned, by_tap):
    repos("api", "api-gateway", "web")
    ask = slack.say("@Relay fix the gateway api timeout")
    (question,) = slack.replies(ask)
    assert question.buttons[:3] == ["api-gateway", "api", "web"]

    slack.click(question, "api", user=BEN)
    assert "for Ana" in slack.told_privately(BEN)[0].text
    slack.click(question, "api") if by_tap else slack.say("api", thread=ask)

    assert planned == [("api", "@Relay fix the gateway api timeout")]
    assert "api" not in question.buttons


def test_with_just_the_two_repos_that_fit_both_are_offered_and_yes_takes_the_likelier(
    slack, repos, planned
):
    repos("api", "api-gateway")
    ask = slack.say("@Relay fix the gateway api timeout")
    assert slack.replies(ask)[0].buttons[:2] == ["api-gateway", "api"]

    slack.say("yes", thread=ask)

    assert planned == [("api-gateway", "@Relay fix the gateway api timeout")]


def test_many_repos_are_offered_in_a_menu(slack, repos, planned):
    repos(*(f"service{letter}" for letter in "abcdefghijkl"))
    slack.say("@Relay fix the login timeout")

    slack.click(slack.posts[0], "servicek")

    assert [repo for repo, _ in planned] == ["servicek"]


def test_after_two_questions_relay_says_what_it_can_do_and_stops(slack, repos):
    repos("api", "web")
    ask = slack.say("@Relay fix the login timeout")

    for _ in range(3):
        slack.say("hmm", thread=ask)

    assert len(slack.replies(ask)) == 3
    assert "Here is what I can do" in slack.replies(ask)[-1].text


def test_a_request_that_cannot_be_met_gets_a_visible_reply_and_a_log_row(slack):
    ask = slack.say("@Relay fix login")

    assert "repo" in slack.replies(ask)[0].text
    assert Decision.objects.get().route == "clarify"


@pytest.mark.parametrize("text", ["@Relay help", "Relay, what can you do?", "@Relay"])
def test_help_lists_what_this_workspace_has_for_the_author(slack, workspace, repos, approver, text):
    repos("billing")
    workspace.actions.create(name="smoke", kind="check")
    workspace.actions.create(name="publish", kind="release")
    workspace.actions.create(name="wipe", kind="ship").people.add(approver)

    (reply,) = slack.replies(slack.say(text, user=ANA))

    for name in ("`billing`", "`smoke`", "`publish` (needs approval)", "the sample tracker"):
        assert name in reply.text
    assert "wipe" not in reply.text


def test_a_channel_that_turns_private_or_changes_its_id_is_followed(slack, workspace):
    slack.say("@Relay show ENG-1")
    slack.channels["C0DEV"].kind = "group"
    slack.say("@Relay show ENG-1")
    slack.say("@Relay show ENG-1", channel=PRIVATE)

    moved = {"type": "channel_id_changed", "old_channel_id": PRIVATE, "new_channel_id": "C0NEW"}
    slack.deliver(slack.envelope(moved))

    assert [message.private for message in Message.objects.order_by("pk")] == [False, True, True]
    assert workspace.channels.get(name="#leads").external_id == "C0NEW"


def test_a_request_that_a_later_one_overtook_is_still_handled_once(slack, status_of):
    lost = slack.write("@Relay close ENG-4")
    slack.say("@Relay show ENG-1", thread=lost)

    for payload in slack.events_for(lost):
        slack.deliver(payload, retry=2)
    _, card = slack.replies(lost)
    slack.click(card, "Confirm")

    assert status_of("ENG-4") == "Done"
