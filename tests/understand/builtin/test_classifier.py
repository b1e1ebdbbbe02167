import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from routing.router import Intent
from routing.understand.builtin import Example, corpus, load
from routing.understand.types import Name, ReaderInput, Turn, Vocabulary

THRESHOLD = 0.6

# None of these is among the examples.
MESSAGES = {
    Intent.QUESTION: [
        "where do we decide which currency an invoice uses?",
        "can you tell me why the thumbnails are cached for a week",
        "hw does the passwrod reset flow wrok",
        "I'm covering support today and a customer is asking. Has ENG-44 been finished?",
        "did this morning's release go out?",
        "don't touch it, just explain what the nightly cleanup removes",
    ],
    Intent.CODE_TASK: [
        "can you make the invoice total bold?",
        "the share dialog closes as soon as I click inside it",
        "plz reveiw my pull request",
        "Thanks, that works. Now add a test for the empty basket.",
        "add a delete button to each row of the orders table",
        "getting this on main\n```\nKeyError: 'currency'\n```\nplease fix",
        "have a look at https://github.com/acme/shop/pull/9 and review it",
    ],
    Intent.PM_ACTION: [
        "The refund email has the wrong logo. Not urgent, can you file a ticket?",
        "open an issue to rewrite the importer",
        "ENG-31 went out yesterday so please mark it done",
        "list the urgent bugs assigned to Lena",
    ],
    Intent.RUN_ACTION: [
        "the runner fell over, could you kick off the checks again?",
        "QA is happy, ship web to production",
    ],
    Intent.CHIT_CHAT: ["brilliant, thanks for sorting that", "morning, hope all is well"],
    Intent.IGNORE: [
        "I asked @Relay to tidy the imports and it did a decent job",
        "@Marco could you review my migration?",
        "please don't release anything this afternoon",
    ],
}
CASES = [(text, intent) for intent, texts in MESSAGES.items() for text in texts]


def scores(classifier, text, **fields):
    return classifier.classify(ReaderInput(text=text, **{"vocabulary": corpus.VOCABULARY} | fields))


def test_the_messages_here_are_not_examples():
    examples = {text.removeprefix("@Relay ") for text, _ in corpus.messages()}
    assert examples.isdisjoint(text for text, _ in CASES)


@pytest.mark.parametrize(("text", "intent"), CASES)
def test_it_reads_requests_as_people_type_them(classifier, text, intent):
    read = scores(classifier, text)
    assert (read.intent, read.known_language) == (intent, True)
    assert read.confidence >= THRESHOLD


@pytest.mark.parametrize(
    "typed", ["@Relay don't ship yet", "Relay, don’t ship yet.", "DON'T SHIP YET", "dont ship yet!"]
)
def test_the_mention_case_and_quotes_change_nothing(classifier, typed):
    assert scores(classifier, typed, vocabulary=Vocabulary()) == scores(
        classifier, "don't ship yet", vocabulary=Vocabulary()
    )


@pytest.mark.parametrize("layout", ["{ask}\n{filler}", "{filler}\n{ask}", "{ask}\n```\n{filler}"])
def test_the_ask_is_found_in_forty_thousand_characters(classifier, layout):
    filler = "\n".join(f"2026-03-01 10:00:{n % 60:02} INFO served /orders/{n}" for n in range(900))
    text = layout.format(ask="@Relay please create a ticket for this", filler=filler)
    assert scores(classifier, text).intent is Intent.PM_ACTION


def test_a_question_about_code_needs_a_repo_and_one_about_a_ticket_does_not(classifier):
    assert scores(classifier, "which module sends the receipts?").needs_repo
    assert not scores(classifier, "who is looking after ENG-30?").needs_repo


def test_a_saved_actions_name_is_evidence_of_a_run(classifier):
    def chance(*actions):
        read = scores(classifier, "florp please", vocabulary=Vocabulary(actions=actions))
        return read.intents[Intent.RUN_ACTION]

    assert chance(Name("florp")) > chance()


@pytest.mark.parametrize(
    "text",
    [
        "¿por qué tarda tanto la página de pedidos?",
        "kannst du bitte die Suche schneller machen",
        "supprime le ticket ENG-8 s'il te plaît",
        "почему падают тесты",
        "@Relay 注文ページを直して",
    ],
)
def test_another_language_is_never_a_confident_guess(classifier, text):
    read = scores(classifier, text)
    assert not read.known_language
    assert read.confidence < THRESHOLD


def test_foreign_words_inside_an_english_request_are_only_its_subject(classifier):
    assert scores(classifier, 'change the greeting to "Привет" on the home page').known_language


@pytest.mark.parametrize("text", ["@Relay", "@Relay do it", "@Relay try again"])
def test_a_request_that_says_nothing_by_itself_is_unsure_but_not_silent(classifier, text):
    read = scores(classifier, text)
    assert read.confidence < THRESHOLD
    assert read.intent not in (Intent.IGNORE, Intent.CHIT_CHAT)


@pytest.mark.parametrize(
    ("earlier", "intent"),
    [("run the build on api", Intent.RUN_ACTION), ("what changed in api?", Intent.QUESTION)],
)
def test_a_follow_up_means_what_came_before(classifier, earlier, intent):
    thread = (Turn("Ana", earlier), Turn("Relay", "Here you are."))
    read = scores(classifier, "no, I meant web", author="Ana", addressed=False, thread=thread)
    assert (read.intent, read.confidence >= THRESHOLD) == (intent, True)


@hypothesis_settings(max_examples=60)
@given(st.text(), st.lists(st.builds(Turn, st.text(), st.text()), max_size=3), st.booleans())
def test_any_message_gets_chances_that_sum_to_one_likeliest_first(
    classifier, text, thread, addressed
):
    read = scores(classifier, text, thread=tuple(thread), addressed=addressed)
    chances = list(read.intents.values())
    assert set(read.intents) == set(Intent)
    assert sum(chances) == pytest.approx(1)
    assert chances == sorted(chances, reverse=True)
    assert all(0 <= chance <= 1 for chance in (*chances, read.to_relay))


def test_threads_get_the_same_scores_as_one_caller(classifier):
    texts = [text for text, _ in CASES] * 4
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: scores(classifier, text), texts))
    assert together == [scores(classifier, text) for text in texts]


def test_a_warm_start_needs_neither_the_network_nor_django(classifier, settings):
    program = f"""
import socket, sys
socket.socket.connect = None
from routing.understand.builtin import load
from routing.understand.types import ReaderInput
print(load({str(settings.MODEL_CACHE)!r}).classify(ReaderInput(text="thanks")).intent)
print("django" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["chit_chat", "False"], done.stderr


class TestAWorkspacesOwnExamples:
    TEXT = "the orders page is slow on mondays"

    @pytest.fixture
    def taught(self, settings):
        return load(settings.MODEL_CACHE, [Example(self.TEXT, Intent.PM_ACTION)])

    def test_one_overrules_the_stock_head_for_that_workspace_alone(self, taught, classifier):
        assert scores(taught, self.TEXT).intents[Intent.PM_ACTION] > 0.9
        assert scores(classifier, self.TEXT).intent is Intent.CODE_TASK

    def test_it_carries_over_to_a_rewording(self, taught):
        assert scores(taught, "@Relay orders page is so slow on mondays").intent is Intent.PM_ACTION

    def test_unrelated_messages_keep_their_intent(self, taught):
        assert [(text, scores(taught, text).intent) for text, _ in CASES] == CASES

    def test_two_that_disagree_make_it_unsure(self, settings):
        examples = [Example(self.TEXT, each) for each in (Intent.PM_ACTION, Intent.QUESTION)]
        assert scores(load(settings.MODEL_CACHE, examples), self.TEXT).confidence < THRESHOLD
