import pytest

from routing.router import Intent
from routing.understand.builtin import corpus
from routing.understand.types import ReaderInput, Turn

ASKED = ("Ana: @Relay what's the status of ENG-4?", "Relay: ENG-4 is in review.")
BO_JOINED = (*ASKED, "Bo: that one has dragged on")
TALKING = (*BO_JOINED, "Ana: I know, the review is slow", "Bo: who has it now?")


@pytest.fixture
def overhear(classifier):
    def overhear(*lines):
        *thread, last = (Turn(*line.split(": ", 1)) for line in lines)
        request = ReaderInput(
            text=last.text,
            author=last.author,
            addressed=False,
            thread=tuple(thread),
            vocabulary=corpus.VOCABULARY,
        )
        return classifier.classify(request)

    return overhear


@pytest.mark.parametrize(
    ("thread", "line", "intent"),
    [
        (ASKED, "Ana: and who is it assigned to?", Intent.QUESTION),
        (ASKED, "Ana: no, that's the wrong one", Intent.QUESTION),
        (ASKED, "Ana: now assign it to @Bo", Intent.PM_ACTION),
        (ASKED, "Ana: can you write a fix for it?", Intent.CODE_TASK),
        (ASKED, "Ana: great, thanks", Intent.CHIT_CHAT),
        (ASKED, "Bo: is ENG-5 in review too?", Intent.QUESTION),
        (ASKED, "Bo: run check on api", Intent.RUN_ACTION),
        (BO_JOINED, "Ana: now assign it to Bo", Intent.PM_ACTION),
        (BO_JOINED, "Ana: what's the status of ENG-6?", Intent.QUESTION),
    ],
)
def test_what_is_meant_for_relay_keeps_its_intent(overhear, thread, line, intent):
    read = overhear(*thread, line)
    assert read.intent is intent
    assert min(read.confidence, read.to_relay) >= 0.6


@pytest.mark.parametrize(
    ("thread", "line"),
    [
        (ASKED, "Ana: @Bo can you look?"),
        (ASKED, "Bo: Ana, please close ENG-4"),
        (ASKED, "Bo: can you run the build when you're back, ana?"),
        (ASKED, "Bo: we should fix login"),
        (BO_JOINED, "Ana: can you review it today?"),
        (BO_JOINED, "Ana: why do you say that?"),
        (TALKING, "Ana: Lena, I think"),
        (TALKING, "Ana: thanks for chasing it"),
    ],
)
def test_talk_between_people_is_ignored_even_when_it_is_of_work(overhear, thread, line):
    assert overhear(*thread, line).intent is Intent.IGNORE


@pytest.mark.parametrize(
    ("line", "intent"),
    [
        ("Ana: did you hear back from the client?", Intent.IGNORE),
        ("Ana: could you approve it after your meeting?", Intent.IGNORE),
        ("Ana: which function validates the coupon?", Intent.QUESTION),
        ("Ana: add a unit test for the parser", Intent.CODE_TASK),
    ],
)
def test_in_company_the_words_decide_whom_the_next_message_is_for(overhear, line, intent):
    thread = (*BO_JOINED, "Ana: @Relay who has it?", "Relay: Lena has it.")
    assert overhear(*thread, line).intent is intent


def test_words_that_would_suit_a_colleague_are_a_request_when_addressed(classifier):
    read = classifier.classify(ReaderInput(text="@Relay can you fix it before you leave today?"))
    assert read.intent is Intent.CODE_TASK


def test_an_answer_goes_to_whoever_asked(overhear):
    opening = ("Ana: the tests will not start", "Bo: odd", "Relay: They ran an hour ago.")
    answer = "Ana: the one from this morning"
    assert overhear(*opening, "Relay: Ana, which branch?", answer).to_relay > 0.5
    assert overhear(*opening, "Bo: Ana, which branch?", answer).to_relay < 0.5


def test_a_colleague_called_mark_does_not_get_the_commands(overhear):
    thread = ("Mark: ENG-4 is out", "Ana: @Relay show ENG-4", "Relay: ENG-4 is in review.")
    assert overhear(*thread, "Ana: mark it done").intent is Intent.PM_ACTION
    assert overhear(*thread, "Ana: Mark, is it done?").intent is Intent.IGNORE


def test_calling_relay_to_ask_for_nothing_is_still_meant_for_it(classifier):
    read = classifier.classify(ReaderInput(text="Relay: not now, I'll do it myself"))
    assert (read.intent, read.to_relay > 0.9) == (Intent.IGNORE, True)
    assert classifier.classify(ReaderInput(text="Relay closed that one for me")).to_relay < 0.5
