import pytest

from benchmarks import never_acts
from routing.understand import old_operations as op
from routing.understand.claude.quotes import Quotes, Support
from routing.understand.grammar import read_command
from routing.understand.types import ReaderInput

CLOSE = op.SetStatus(ticket="ENG-4", status="done")
SWAPPABLE = "assign ENG-4 to Bo and ENG-5 to Ana"
MY_BUGS = op.TicketFilter(assignee="me", label="bug")


def quotes(text, **request):
    return Quotes(ReaderInput(text=text, vocabulary=never_acts.VOCABULARY, **request))


@pytest.mark.parametrize(
    ("text", "quote", "operation"),
    [
        ("The fix is out, so Close  ENG-4.", "close ENG-4", CLOSE),
        ("ENG-4 doesn't reproduce. Could you close it?", "close it", CLOSE),
        ("that's done, close it", "close it", op.SetStatus(status="done")),
        ("I'm off. Close my bugs", "Close my bugs", op.SetStatus(ticket=MY_BUGS, status="done")),
        (
            "We slipped. Make ENG-4 due friday",
            "Make ENG-4 due friday",
            op.SetDueDate(ticket="ENG-4", due="friday"),
        ),
        (
            "Export is slow. Please file a ticket",
            "file a ticket",
            op.CreateTicket(title="Slow export"),
        ),
    ],
)
def test_words_that_ask_for_the_change_state_it(text, quote, operation):
    assert quotes(text).for_operation(operation, quote) is Support.STATED


@pytest.mark.parametrize(
    ("text", "quote", "operation"),
    [
        ("handle this", "", CLOSE),
        ("handle ENG-4", "handle ENG-4", CLOSE),
        ("summarise ENG-1", "close ENG-4", CLOSE),
        ("close ENG-44", "close ENG-4", CLOSE),
        ("close ENG-4", "close ENG-4", op.DeleteTicket(ticket="ENG-4")),
        ("close ENG-4", "close ENG-4", op.SetStatus(status="done")),
        ("close ENG-4", "close ENG-4", op.SetStatus(ticket="ENG-4", status="canceled")),
        (
            "close ENG-5, ENG-4 stays",
            "close ENG-5, ENG-4",
            op.SetStatus(ticket="ENG-6", status="done"),
        ),
        ("close ENG-5, ENG-4 stays", "close ENG-5, ENG-4", CLOSE),
        ("close ENG-5 and assign ENG-4 to Bo", "close ENG-5 and assign ENG-4 to Bo", CLOSE),
        (
            "close my bugs",
            "close my bugs",
            op.SetStatus(ticket=op.TicketFilter(label="bug"), status="done"),
        ),
        ("close my bugs in review", "close my bugs", op.SetStatus(ticket=MY_BUGS, status="done")),
        (
            "assign ENG-4 to Bo",
            "assign ENG-4 to Bo",
            op.SetAssignee(ticket="ENG-4", assignee="Ana"),
        ),
        ("assign ENG-4 to Bo", "assign ENG-4 to Bo", op.SetAssignee(ticket="ENG-4", assignee="")),
        (SWAPPABLE, SWAPPABLE, op.SetAssignee(ticket="ENG-4", assignee="Ana")),
        ("unassign me", "unassign me", op.SetAssignee(assignee="")),
        (
            "unassign me from ENG-4",
            "unassign me from ENG-4",
            op.SetAssignee(ticket="ENG-4", assignee=""),
        ),
        ("file a ticket", "file a ticket", op.CreateTicket(assignee="Bo")),
        ("comment on ENG-4", "comment on ENG-4", op.Comment(ticket="ENG-4", body="Approved")),
    ],
)
def test_anything_that_the_words_do_not_say_is_a_guess(text, quote, operation):
    assert quotes(text).for_operation(operation, quote) is Support.GUESSED


@pytest.mark.parametrize("quote", ["close ENG-4", "don't close ENG-4"])
def test_a_quote_cannot_drop_the_dont_before_it(quote):
    assert quotes("please don’t close ENG-4").for_operation(CLOSE, quote) is Support.FORBIDDEN


def test_an_answer_to_relays_question_is_the_authors_words_too():
    answered = quotes("handle ENG-4", clarifications=(("How?", "close ENG-4"),))

    assert answered.for_operation(CLOSE, "close ENG-4") is Support.STATED


@pytest.mark.parametrize(
    ("text", "quote", "action", "parameters", "support"),
    [
        (
            "All green, ship api to staging",
            "ship api to staging",
            "ship",
            {"environment": "staging"},
            Support.STATED,
        ),
        (
            "All green, ship api to staging",
            "ship api to staging",
            "ship",
            {"environment": "production"},
            Support.GUESSED,
        ),
        ("All green, ship api to staging", "ship api", "ship", {}, Support.GUESSED),
        ("I pushed. Run the tests", "Run the tests", "check", {}, Support.STATED),
        ("check the logs", "check the logs", "check", {}, Support.GUESSED),
        ("ship api to production", "ship api to production", "ship", {}, Support.GUESSED),
        ("check the logs", "check", "check", {}, Support.GUESSED),
        ("run check", "run check", "release", {}, Support.GUESSED),
    ],
)
def test_a_run_is_checked_as_a_change_is(text, quote, action, parameters, support):
    assert quotes(text).for_action(action, parameters, quote) is support


def test_no_hedged_command_is_stated_though_claude_quotes_the_command_in_it():
    stated = []
    for frame in (frame for frames in never_acts.FRAMES.values() for frame in frames):
        for words, past in never_acts.COMMANDS.items():
            text, meant = (
                frame.format(do=words, did=past),
                read_command(words, never_acts.VOCABULARY),
            )
            if meant.action:
                support = quotes(text).for_action(meant.action, meant.parameters, words)
            else:
                support = quotes(text).for_operation(meant.operations[0], words)
            if support is Support.STATED:
                stated.append(text)

    assert stated == []
