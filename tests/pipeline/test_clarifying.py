import pytest

from routing.conversations import buttons
from routing.dialogue.choices import pick
from routing.handlers.context import Choice, Question
from routing.models import Workspace

TASK = {"intent": "code_task"}


@pytest.fixture
def asked(chat, repos, planned):
    repos("api")
    repos("web", aliases=["frontend"])
    decision = chat.say("fix login", understood=TASK)
    assert (decision.route, decision.rule, chat.labels) == ("clarify", 6, ["api", "web"])


@pytest.mark.parametrize(
    ("answer", "repo"),
    [
        ("api", "api"),
        ("yes", "api"),
        ("Yes please!", "api"),
        ("WEB.", "web"),
        ("@Relay “web”", "web"),
        ("no, the web one", "web"),
        ("it's in the web repo", "web"),
        ("the second", "web"),
        ("2", "web"),
        ("#1", "api"),
        ("last one", "web"),
        ("no", "web"),
        ("not api", "web"),
        ("not web, api", "api"),
        ("no, the other one", "web"),
        ("probably web, I think", "web"),
        ("it's in the frontend", "web"),
    ],
)
def test_a_typed_answer_lets_the_first_request_go_on(asked, chat, planned, answer, repo):
    decision = chat.say(answer, addressed=False)
    assert (decision.route, decision.addressed) == ("plan", True)
    assert planned == [(repo, "fix login")]
    assert chat.cards[0].buttons == []


def test_a_tap_answers_once_and_only_for_the_author(asked, chat, planned, bo):
    button = chat.cards[0].buttons[1]
    assert chat.tap("web", by=bo) == "That question is for Ana."
    chat.tap("web")
    assert buttons.press(chat.author, button["action"], button["value"]) == buttons.GONE
    assert planned == [("web", "fix login")]


def test_the_question_waits_while_people_talk_to_each_other(asked, chat, planned, bo):
    assert chat.say("@Bo which one is it?", addressed=False).kind == "aside"
    assert chat.say("@Ana no idea, sorry", by=bo, addressed=False).route == "ignore"
    for aside in "thanks Bo", "Bo, are you sure?", "hang on, let me check", "one sec":
        assert chat.say(aside, addressed=False).kind == "aside"
    chat.say("web", addressed=False)
    assert (planned, len(chat.replies)) == ([("web", "fix login")], 1)


def test_no_to_the_first_of_three_asks_again(chat, repos, planned):
    repos("api", "docs", "web")
    chat.say("fix login", understood=TASK)
    assert chat.say("no", addressed=False).route == "clarify"
    assert chat.replies[-1].startswith("I still cannot tell")
    chat.say("web", addressed=False)
    assert planned == [("web", "fix login")]


@pytest.mark.parametrize(("said", "told"), [("Relay, stop", "stay out"), ("help", "I can do")])
def test_a_keyword_is_not_taken_for_an_answer(asked, chat, said, told):
    chat.say(said, addressed=False)
    assert told in chat.replies[-1]


def test_a_tap_while_paused_is_refused_and_the_question_stays(asked, chat, planned, workspace):
    Workspace.objects.update(mode="paused")
    assert "Paused" in chat.tap("web")
    Workspace.objects.update(mode="live")
    chat.tap("web")
    assert planned == [("web", "fix login")]


def test_relay_stops_after_two_questions(asked, chat, planned):
    chat.say("hmm")
    chat.say("purple")
    assert len(chat.replies) == 3
    assert "I'll stop asking" in chat.replies[-1]
    assert (chat.labels, planned) == ([], [])


def test_never_mind_drops_the_request(asked, chat, planned):
    assert chat.say("never mind", addressed=False).outcome == "silence"
    chat.say("api", addressed=False)
    assert ("api", "fix login") not in planned


def test_thanks_that_end_the_talk_do_not_get_the_question_again(asked, chat, planned):
    assert chat.say("thanks all, resolved", addressed=False).outcome == "silence"
    chat.say("api", addressed=False)
    assert ("api", "fix login") not in planned


def test_a_new_request_is_not_taken_for_an_answer(asked, chat, planned):
    chat.say("add pagination to the users endpoint in web")
    assert planned == [("web", "add pagination to the users endpoint in web")]


def test_when_unsure_relay_offers_the_likeliest_intents(chat, repos, planned):
    repos("api")
    unsure = {"intent": "question", "confidence": 0.4, "likeliest": ["question", "code_task"]}
    assert chat.say("login is slow", understood=unsure).rule == 4
    assert chat.labels == ["Answer a question", "Plan a code change", "Nothing"]
    chat.tap("Plan a code change")
    assert planned == [("api", "login is slow")]


@pytest.mark.parametrize("said", ["yes", "bo", "not Bo Chen", "3", ""])
def test_words_that_fit_two_choices_or_none_pick_nothing(said):
    people = (Choice(label="Bo Chen", value="u1"), Choice(label="Bo Diaz", value="u2"))
    assert pick(said, Question(text="Who?", about="person", choices=people)) is None


def test_a_near_miss_of_an_id_picks_nothing():
    tickets = (Choice(label="ENG-1234", value="ENG-1234"),)
    assert pick("ENG-1235", Question(text="Which?", about="ticket", choices=tickets)) is None


def test_a_number_is_no_place_in_a_list_of_numbers():
    versions = (Choice(label="v2", value="v2"), Choice(label="v1", value="v1"))
    assert pick("2", Question(text="Which?", about="version", choices=versions)) is None
