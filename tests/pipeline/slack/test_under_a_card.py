"""What an author says under their own card, question or change, read by the built-in model."""

import pytest

from routing.models import Approval, Effect
from routing.models.tickets import SampleStore
from tests.fakes.slack import ANA, BEN


@pytest.fixture
def ticket(workspace):
    return lambda key: SampleStore(workspace.pk).find(key).ticket


@pytest.fixture
def ship(workspace, approver):
    environment = {"name": "environment", "choices": ["staging", "production"]}
    workspace.actions.create(name="ship", kind="ship", parameters=[environment], command=["true"])


def waiting():
    return list(Approval.objects.filter(state="pending").values_list("title", flat=True))


@pytest.mark.parametrize(
    "words",
    ["never mind, we still need it", "nah don't bother", "ok forget it, my mistake", "undo"],
)
def test_a_request_is_taken_back_in_any_words(talk, approver, words):
    reply = talk("@Relay delete ENG-3", words)

    assert (waiting(), reply) == ([], "Cancelled: Delete ENG-3")


@pytest.mark.parametrize("words", ["don't close ENG-9", "no, I can't approve it myself", "thanks"])
def test_other_words_leave_it_waiting(talk, approver, words):
    talk("@Relay delete ENG-3", words)

    assert waiting() == ["Delete ENG-3"]


def test_a_colleague_cannot_take_it_back(slack, approver):
    ask = slack.say("@Relay delete ENG-3")

    slack.say("@Relay nah don't bother", thread=ask, user=BEN)

    assert waiting() == ["Delete ENG-3"]


@pytest.mark.parametrize(
    ("words", "cards"), [("nah don't bother", 0), ("actually make it in 3 hours", 1)]
)
def test_what_is_scheduled_can_be_taken_back_or_moved(talk, words, cards):
    talk("@Relay close ENG-4 in 2 hours", "yes", words)

    assert Effect.objects.get(name=Effect.WAIT).state == Effect.State.FAILED
    assert len(waiting()) == cards


@pytest.mark.parametrize(
    ("words", "cards"), [("actually production", 1), ("and production too", 2)]
)
def test_a_run_is_altered_unless_one_more_is_asked_for(talk, ship, words, cards):
    talk("@Relay ship to staging", words)

    assert len(waiting()) == cards and "Run ship (environment production)" in waiting()


def test_each_amendment_builds_on_the_last_though_colleagues_have_spoken(slack, ticket):
    post = slack.say("the dark theme is on the roadmap now", user=BEN)

    for words in ("@Relay start the dark theme ticket", "make it urgent", "and 3 points", "yes"):
        slack.say(words, thread=post)

    changed = ticket("ENG-7")
    assert (changed.status.name, changed.priority, changed.estimate) == ("In Progress", "urgent", 3)


@pytest.mark.parametrize("words", ["just the first one", "yes except OPS-1, it isn't done"])
def test_described_tickets_are_narrowed_by_what_the_card_shows(talk, status_of, words):
    talk("@Relay start the dark theme ticket and close the TLS cert one", words, "yes")

    assert (status_of("ENG-7"), status_of("OPS-1")) == ("In Progress", "Todo")


def test_a_failed_amendment_says_that_the_card_waits_and_it_can_still_be_confirmed(talk, status_of):
    reply = talk("@Relay close the dark theme ticket", "and close the zebra crossing one")
    assert reply.startswith("Your earlier request still waits as it was.")

    talk("@Relay close the pricing page ticket", "and close the zebra crossing one", "confirm")
    assert status_of("ENG-3") == "Done"


@pytest.mark.parametrize(
    ("answer", "closed"),
    [("2", [1]), ("number 1", [0]), ("all of them", [0, 1, 2]), ("ENG-15 and ENG-17", None)],
)
def test_relays_list_is_answered_by_place_or_with_several(slack, status_of, answer, closed):
    ask = slack.say("@Relay close the receipt ticket")
    keys = [label.split()[0] for label in slack.replies(ask)[-1].buttons if "ENG-" in label]

    slack.say(answer, thread=ask)
    slack.say("yes", thread=ask)

    wanted = {keys[at] for at in closed} if closed else {"ENG-15", "ENG-17"}
    assert {key for key in ("ENG-2", *keys) if status_of(key) == "Done"} == wanted


def test_a_part_of_a_change_is_undone_and_then_the_rest(slack, ticket):
    ask = slack.say("@Relay make ENG-7 urgent and set its estimate to 5")

    for words in ("undo the priority but keep the points", "yes"):
        slack.say(words, thread=ask)
    assert (ticket("ENG-7").priority, ticket("ENG-7").estimate) == ("low", 5)

    slack.click(slack.replies(ask)[0], "Undo")
    assert (ticket("ENG-7").priority, ticket("ENG-7").estimate) == ("low", None)


@pytest.mark.parametrize("more", [("no", "undo"), ("actually undo all that", "yes")])
def test_undo_reaches_past_a_card_that_did_nothing(talk, status_of, more):
    talk("@Relay close ENG-7", "close the pricing page one too", *more)

    assert (status_of("ENG-7"), status_of("ENG-3"), waiting()) == ("Backlog", "Backlog", [])


@pytest.mark.parametrize(
    ("first", "correction"),
    [
        ("close ENG-7", "sorry, I meant ENG-3"),
        ("close ENG-6 and ENG-7", "not ENG-7, I meant ENG-3"),
    ],
)
def test_a_correction_puts_the_wrong_ticket_back(talk, status_of, first, correction):
    talk(f"@Relay {first}", correction, "yes")

    assert (status_of("ENG-7"), status_of("ENG-3")) == ("Backlog", "Done")
    assert (status_of("ENG-6") == "Done") == ("ENG-6" in first)


def test_a_card_does_not_count_what_is_so_already(talk):
    talk("@Relay move the dark theme ticket to Backlog and make it urgent")

    assert waiting() == ["Set the priority of ENG-7 to Urgent"]


@pytest.mark.parametrize(
    "words", ["ok cancel that and make it low priority", "cancel that, low is enough"]
)
def test_cancel_that_is_about_the_card_and_not_its_ticket(talk, approver, ticket, words):
    talk("@Relay delete ENG-5", words, "yes")

    assert (waiting(), ticket("ENG-5").status.name, ticket("ENG-5").priority) == ([], "Todo", "low")


def test_cancel_that_after_a_change_takes_the_change_back(talk, ticket):
    talk("@Relay make ENG-7 urgent", "cancel that and set it to 3 points", "yes")

    changed = ticket("ENG-7")
    assert (changed.status.name, changed.priority, changed.estimate) == ("Backlog", "low", 3)


def test_an_undo_is_narrowed_by_place_or_under_its_card(talk, status_of):
    talk("@Relay close ENG-7 and ENG-3", "undo the first one", "yes")
    talk("@Relay close ENG-5 and ENG-6", "lol wrong one", "no, leave ENG-6 alone", "yes")

    keys = ("ENG-7", "ENG-3", "ENG-5", "ENG-6")
    assert list(map(status_of, keys)) == ["Backlog", "Done", "Todo", "Done"]


def test_them_is_what_relay_has_just_asked_about(talk, ticket):
    talk(
        "@Relay show ENG-1 and ENG-2",
        "@Relay also pull in the dark theme and ENG-3",
        "make them urgent",
        "yes",
    )

    assert [ticket(key).priority for key in ("ENG-7", "ENG-3", "ENG-2")] == [
        "urgent",
        "urgent",
        "high",
    ]


def test_a_dm_is_one_conversation(slack, ticket):
    dm = slack.dm(ANA)

    for words in (
        "list the frontend bugs",
        "start the cart badge one",
        "make it urgent",
        "looks good, go ahead",
    ):
        slack.say(words, channel=dm)

    assert (ticket("ENG-10").status.name, ticket("ENG-10").priority) == ("In Progress", "urgent")
    assert waiting() == []


def test_a_dm_forgets_a_message_that_was_deleted(slack, model_requests):
    dm = slack.dm(ANA)
    slack.delete(slack.say('comment on ENG-4: "the password is hunter2"', channel=dm))

    slack.say("same for ENG-5", channel=dm)

    assert model_requests[-1].thread == ()


@pytest.mark.parametrize("words", ["why is it marked done?", "@Relay did you close it?"])
def test_a_question_about_it_is_about_the_ticket(talk, words):
    assert "Add a dark theme”: Done" in talk("@Relay close ENG-7", words)


def test_a_request_about_a_ticket_that_is_not_on_the_card_stands_alone(talk, ticket):
    talk("@Relay show ENG-7 and ENG-3", "close ENG-7 in 2 hours", "make ENG-3 urgent")

    assert (ticket("ENG-3").priority, len(waiting())) == ("urgent", 1)


@pytest.mark.parametrize("more", [("ok put ENG-7 back",), ("lol wrong one", "no, only ENG-7")])
def test_one_ticket_is_put_back(talk, status_of, more):
    talk("@Relay close ENG-7 and ENG-3", *more, "yes")

    assert (status_of("ENG-7"), status_of("ENG-3")) == ("Backlog", "Done")


def test_the_rest_is_undone_after_a_part(talk, status_of):
    talk("@Relay close ENG-3 and ENG-7", "undo ENG-3", "yes", "undo the rest")

    assert (status_of("ENG-3"), status_of("ENG-7")) == ("Backlog", "Backlog")


def test_an_undo_of_another_ticket_leaves_the_card(talk, approver):
    talk("@Relay close ENG-7", "@Relay delete ENG-3", "@Relay undo the ENG-7 change")

    assert waiting() == ["Delete ENG-3", "Move ENG-7 to Backlog"]


def test_an_amendment_that_needs_a_question_still_takes_the_place_of_the_first(talk):
    talk("@Relay assign ENG-4 to Dara in 2 hours", "yes", "actually to Zed", "Bo", "yes")

    [scheduled] = Effect.objects.filter(name=Effect.WAIT, state=Effect.State.PENDING)
    assert scheduled.summary.startswith("Assign ENG-4 to Bo")


def test_a_change_for_now_does_not_join_one_for_later(talk, ticket):
    talk("@Relay close ENG-4 in 2 hours", "yes", "@Relay make ENG-4 urgent now")

    assert (ticket("ENG-4").priority, Effect.objects.get(name=Effect.WAIT).state) == (
        "urgent",
        "pending",
    )


@pytest.mark.parametrize("follow_up", ["and make it urgent", "same for the pricing page ticket"])
@pytest.mark.parametrize("in_dm", [True, False])
def test_deleted_words_are_not_published_by_a_follow_up(slack, follow_up, in_dm):
    where = {"channel": slack.dm(ANA)} if in_dm else {}
    first = slack.say("@Relay comment on the dark theme ticket: the password is hunter2", **where)
    slack.say(follow_up, **(where or {"thread": first}))
    assert "hunter2" in Approval.objects.latest("pk").details and Approval.objects.count() == 2

    slack.delete(first)

    assert waiting() == []


def test_a_part_that_was_undone_is_not_undone_again(slack, status_of):
    ask = slack.say("@Relay close ENG-3 and ENG-7")
    for words in ("undo ENG-3", "yes"):
        slack.say(words, thread=ask)
    slack.say("@Relay close ENG-3", user=BEN)

    slack.say("@Relay undo the rest", thread=ask)

    assert (status_of("ENG-3"), status_of("ENG-7")) == ("Done", "Backlog")


def test_undo_is_about_the_change_that_came_with_a_partial_undo(talk, ticket):
    talk("@Relay close ENG-3 and ENG-7", "undo ENG-3 and make ENG-4 urgent", "yes", "yes", "undo")

    assert (ticket("ENG-7").status.name, ticket("ENG-4").priority) == ("Done", "high")


def test_an_amendment_at_the_top_of_a_dm_ends_with_the_reply_that_it_amends(slack):
    dm = slack.dm(ANA)
    first = slack.say("close ENG-4 in 2 hours", channel=dm, thread=slack.say("hi", channel=dm))
    slack.say("make it in 3 hours", channel=dm)
    assert Approval.objects.count() == 2

    slack.delete(first)

    assert waiting() == []
