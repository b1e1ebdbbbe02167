"""What the built-in reader makes of the classifier's scores. Those are given here."""

from dataclasses import dataclass

import pytest

from benchmarks import never_acts
from routing.router import Intent
from routing.understand import old_operations as op
from routing.understand.builtin import Scores
from routing.understand.local import BuiltInReader
from routing.understand.types import ReaderInput, Turn

CLOSED = (Turn("Ana", "@Relay close ENG-4"), Turn("Relay", "ENG-4: Todo → Done"))
CLOSE = op.SetStatus(ticket="ENG-4", status="closed")


@dataclass
class Believes:
    chances: dict
    known_language: bool = True

    def classify(self, request):
        intents = {Intent(name): chance for name, chance in self.chances.items()}
        intents |= {intent: 0.0 for intent in Intent if intent not in intents}
        return Scores(
            intents=intents, to_relay=0.9, needs_repo=True, known_language=self.known_language
        )


def read(text, belief="pm_action", *, known_language=True, answers=(), **request):
    chances = {belief: 1.0} if isinstance(belief, str) else belief
    return BuiltInReader(Believes(chances, known_language)).read(
        ReaderInput(
            text=text,
            author="Ana",
            vocabulary=never_acts.VOCABULARY,
            clarifications=tuple(("?", answer) for answer in answers),
            **request,
        )
    )


@pytest.mark.parametrize("belief", ["pm_action", "run_action"])
def test_no_hedged_command_acts_even_if_the_classifier_is_sure_that_it_should(belief):
    reader = BuiltInReader(Believes({belief: 1.0}))

    assert never_acts.acted_on(reader, [text for _, text in never_acts.cases()]) == []


def test_every_plain_command_acts_whatever_the_classifier_says():
    plain = list(never_acts.COMMANDS)

    assert never_acts.acted_on(BuiltInReader(Believes({"ignore": 1.0})), plain) == plain


@pytest.mark.parametrize(
    ("text", "belief"),
    [
        ("don't delete ENG-4", "pm_action"),
        ("no need to file a new bug ticket", "pm_action"),
        ("never ship on a friday", "run_action"),
        ("cancel the release", "run_action"),
    ],
)
def test_the_opposite_of_what_was_said_is_not_proposed(text, belief):
    reading = read(text, belief)

    assert (reading.operations, reading.action) == ((), "")
    assert "I have done nothing" in reading.question


def test_a_question_about_an_action_is_a_question():
    reading = read("did you close ENG-4?")

    assert (reading.intent, reading.operations, reading.needs_repo) == (Intent.QUESTION, (), False)


def test_a_command_inside_a_code_task_is_kept_for_a_tap_but_not_stated():
    reading = read("fix the login crash in api and close ENG-4", "code_task")

    assert (reading.intent, reading.repo) == (Intent.CODE_TASK, "api")
    assert (reading.operations, reading.stated) == ((CLOSE,), False)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("what's assigned to me?", {"assignee": "me"}),
        ("any overdue bugs?", {"due": "overdue", "label": "bug"}),
        ("which tickets are in review", {"status": "in review"}),
        ("what is Bo working on?", {"assignee": "Bo", "status": "open"}),
        ("how many open tickets do I have", {"assignee": "me", "status": "open"}),
    ],
)
def test_a_question_that_a_list_answers_carries_that_list(text, fields):
    reading = read(text, "question")

    assert reading.operations == (op.ListTickets(filter=op.TicketFilter(**fields)),)
    assert not reading.needs_repo


def test_the_words_before_a_request_for_a_ticket_become_the_ticket():
    reading = read("@Relay Export is slow. It takes a minute, so can we get a ticket for this?")

    wanted = op.CreateTicket(
        title="Export is slow", description="Export is slow. It takes a minute"
    )
    assert (reading.operations, reading.stated) == ((wanted,), False)


def test_a_change_that_no_form_fits_gets_a_question_and_not_a_read():
    reading = read("merge ENG-4 into ENG-5")

    assert reading.operations == ()
    assert "close ENG-4" in reading.question


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("tell @Ana and Bo what changed today", ("Ana", "Bo")),
        ("what broke? cc @dara.k", ("dara.k",)),
        ("tell me what @Ana changed", ()),
        ("what broke? don't tell @Ana", ()),
    ],
)
def test_people_to_tell(text, names):
    assert read(text, "question").tell == names


def test_a_request_is_not_lost_to_a_silence_that_is_less_likely_than_not():
    reading = read("login again", {"ignore": 0.4, "question": 0.35, "code_task": 0.25})

    assert (reading.intent, reading.confidence) == (Intent.QUESTION, 0.35)
    assert reading.likeliest[:2] == (Intent.QUESTION, Intent.CODE_TASK)


def test_an_unknown_language_gets_a_question_and_the_answer_replaces_it():
    asked = read("bitte schließe das Ticket", "chit_chat", known_language=False)
    overheard = read("schließ es", known_language=False, addressed=False, thread=CLOSED)
    answered = read("bitte schließe das", known_language=False, answers=["close ENG-4"])

    assert (asked.intent, "English" in asked.question) == (Intent.QUESTION, True)
    assert overheard.intent is Intent.IGNORE
    assert answered.operations == (CLOSE,)


@pytest.mark.parametrize(
    ("text", "belief"),
    [
        ("we should fix login", "code_task"),
        ("let's ship it", "run_action"),
        ("@Bo can you close ENG-4?", "pm_action"),
        ("Bo, why is login slow?", "question"),
        ("that ticket is a mess", "pm_action"),
        ("don't close it", "pm_action"),
    ],
)
def test_talk_between_people_is_ignored_even_when_it_is_about_work(text, belief):
    reading = read(text, belief, addressed=False, thread=CLOSED)

    assert (reading.intent, reading.operations, reading.question) == (Intent.IGNORE, (), "")


def test_a_follow_up_keeps_its_intent_unless_it_answers_a_person():
    follow_up = read("now assign it to Bo", "ignore", addressed=False, thread=CLOSED)
    asked_by_bo = (*CLOSED, Turn("Bo", "shall I archive it?"))
    answer = read("yes, archive it", "ignore", addressed=False, thread=asked_by_bo)

    assert follow_up.operations == (op.SetAssignee(assignee="Bo"),)
    assert answer.intent is Intent.IGNORE


def test_delete_it_means_a_ticket_only_where_one_was_spoken_of():
    about_code = (Turn("Relay", "`old_login()` is unused."),)

    assert read("delete it", "code_task", thread=about_code).intent is Intent.CODE_TASK
    assert read("delete it", "code_task", thread=CLOSED).intent is Intent.PM_ACTION


def test_run_it_again_proposes_the_last_run():
    ran = (Turn("Ana", "@Relay run check on api"), Turn("Relay", "`check` failed."))

    reading = read("run it again", "ignore", addressed=False, thread=ran)

    assert (reading.action, reading.repo, reading.stated) == ("check", "api", False)


def test_an_overheard_undo_is_no_code_task():
    reading = read("undo that", "code_task", addressed=False, thread=CLOSED)

    assert (reading.intent, "@Relay undo" in reading.question) == (Intent.PM_ACTION, True)


def test_a_request_for_later_is_never_met_with_silence():
    assert "cannot wait" in read("ship tomorrow at 5", "ignore").question


def test_an_unknown_action_is_passed_on_by_name():
    assert read("run lint", "run_action").action == "lint"


def test_a_correction_proposes_the_same_change_on_the_right_ticket():
    reading = read("no, I meant ENG-5", "ignore", addressed=False, thread=CLOSED)

    assert reading.operations == (op.SetStatus(ticket="ENG-5", status="closed"),)
    assert not reading.stated


@pytest.mark.parametrize(
    ("text", "answer", "operation", "stated"),
    [
        ("assign ENG-4", "Bo", op.SetAssignee(ticket="ENG-4", assignee="Bo"), True),
        ("@Relay delete", "ENG-4", op.DeleteTicket(ticket="ENG-4"), True),
        ("deal with ENG-4", "close it", CLOSE, True),
        ("close ENG-4 tomorrow", "yes please", CLOSE, False),
    ],
)
def test_an_answer_completes_the_request(text, answer, operation, stated):
    reading = read(text, answers=[answer])

    assert (reading.operations, reading.stated, reading.question) == ((operation,), stated, "")


def test_yes_does_not_undo_a_dont():
    assert read("don't close ENG-4", answers=["yes"]).operations == ()


@pytest.mark.parametrize("answer", ["no", "Nope, not yet.", "ok thanks"])
def test_no_calls_the_request_off(answer):
    reading = read("close ENG-4 tomorrow", answers=[answer])

    assert (reading.intent, reading.confidence) == (Intent.CHIT_CHAT, 1)


def test_asking_to_get_a_run_is_a_request_for_one_tap():
    reading = read("can i get a build off my branch", "run_action")
    assert (reading.intent, reading.action, reading.stated) == (Intent.RUN_ACTION, "build", False)
