import re
from pathlib import Path

import pytest

from benchmarks.never_acts import VOCABULARY
from routing.understand import old_operations as op
from routing.understand.grammar import Hedge, read_command

LINEAR = "https://linear.app/acme/issue/ENG-4/login-fails"
CLICKUP = "https://app.clickup.com/t/86a1b2c3d"


def read(text):
    return read_command(text, VOCABULARY)


def status(value="closed", ticket="ENG-4"):
    return op.SetStatus(ticket=ticket, status=value)


def assign(who, ticket="ENG-4"):
    return op.SetAssignee(ticket=ticket, assignee=who)


def where(**fields):
    return op.TicketFilter(**fields)


PLAIN = {
    "close ENG-4": [status()],
    "Hey @Relay, could you please close ENG-4? Thanks!": [status()],
    "close @Relay ENG-4 🙏": [status()],
    "*CLOSE eng-4*": [status(ticket="eng-4")],
    "don’t forget to close ENG-4": [status()],
    f"close {LINEAR}.": [status(ticket=LINEAR)],
    f"close <{CLICKUP}>": [status(ticket=CLICKUP)],
    "close #86a1b2c3d": [status(ticket="#86a1b2c3d")],
    "close ENG 4": [status(ticket="ENG 4")],
    "close ENG-1, 2 and ENG-7": [status(ticket=f"ENG-{n}") for n in (1, 2, 7)],
    "close ENG-1 through ENG-3": [status(ticket=f"ENG-{n}") for n in (1, 2, 3)],
    "close ENG-4 as duplicate": [status("duplicate")],
    "reopen ticket ENG-4": [status("open")],
    "put ENG-4 in progress": [status("in progress")],
    "move ENG-4 from todo to Needs Design": [status("Needs Design")],
    "move ENG-4 to “After Launch”": [status("After Launch")],
    "mark ENG-4 as won't fix": [status("won't fix")],
    "assign ENG-4 to @Ana Lopez": [assign("@Ana Lopez")],
    "assign me ENG-4": [assign("me")],
    "reassign ENG-4 from Bo to ana@example.com": [
        op.SetAssignee(ticket="ENG-4", assignee="ana@example.com", remove="Bo")
    ],
    "move ENG-4 to Bo": [assign("Bo")],
    "open bugs": [op.ListTickets(filter=where(status="open", label="bug"))],
    "file a bug for this and put it in linear": [op.CreateTicket(team="linear")],
    'close ENG-4 with the comment "fixed"': [status(), op.Comment(ticket="ENG-4", body="fixed")],
    "unassign me from ENG-4": [op.SetAssignee(ticket="ENG-4", assignee="", remove="me")],
    "take Bo off ENG-4": [op.SetAssignee(ticket="ENG-4", assignee="", remove="Bo")],
    "close ENG-4 in clickup": [status(ticket="ENG-4 in clickup")],
    "close them": [status(ticket="them")],
    "label ENG-4 bug and needs design": [
        op.AddLabel(ticket="ENG-4", label=x) for x in ("bug", "needs design")
    ],
    "file a bug for the broken footer": [op.CreateTicket(title="Broken footer")],
    "create a task in Operations: renew it": [op.CreateTicket(title="renew it", team="Operations")],
    "search linear for refund": [op.SearchTickets(query="refund in linear")],
    "search for refund": [op.SearchTickets(query="refund")],
    "now assign it to Bo": [assign("Bo", "")],
    "unassign ENG-4": [assign("")],
    "set ENG-4’s priority to P1": [op.SetPriority(ticket="ENG-4", priority="P1")],
    "make ENG-4 urgent": [op.SetPriority(ticket="ENG-4", priority="urgent")],
    "set the due date of ENG-4 to tomorrow": [op.SetDueDate(ticket="ENG-4", due="tomorrow")],
    "make ENG-4 due Jan 15": [op.SetDueDate(ticket="ENG-4", due="Jan 15")],
    "clear the due date on ENG-4": [op.SetDueDate(ticket="ENG-4", due="")],
    "rename ENG-4 to Café page is slow please": [
        op.SetTitle(ticket="ENG-4", title="Café page is slow")
    ],
    "add labels bug and ui to ENG-4": [op.AddLabel(ticket="ENG-4", label=x) for x in ("bug", "ui")],
    "remove the bug label from ENG-4": [op.RemoveLabel(ticket="ENG-4", label="bug")],
    "comment on ENG-4: can’t reproduce": [op.Comment(ticket="ENG-4", body="can’t reproduce")],
    "comment “ship it if green?” on ENG-4": [op.Comment(ticket="ENG-4", body="ship it if green?")],
    "archive ENG-4": [op.ArchiveTicket(ticket="ENG-4")],
    "unarchive ENG-4": [op.RestoreTicket(ticket="ENG-4")],
    "delete the ticket ENG-4.": [op.DeleteTicket(ticket="ENG-4")],
    "show me ENG-4?": [op.GetTicket(ticket="ENG-4")],
    "search tickets for rate limit": [op.SearchTickets(query="rate limit")],
    "list my open issues in linear": [
        op.ListTickets(filter=where(assignee="me", status="open", team="linear"))
    ],
    "show unassigned high priority tickets due this week": [
        op.ListTickets(filter=where(assignee="nobody", priority="high", due="this week"))
    ],
    "move my open bugs to In Review": [
        status("In Review", where(assignee="me", status="open", label="bug"))
    ],
    "assign tickets assigned to Bo to Ana": [assign("Ana", where(assignee="Bo"))],
    "close tickets assigned to Bo and due friday": [
        status(ticket=where(assignee="Bo", due="friday"))
    ],
    "file a ticket for this and assign it to me": [op.CreateTicket(assignee="me")],
    "create a ticket: Login fails when the password is empty": [
        op.CreateTicket(title="Login fails when the password is empty")
    ],
    "create an urgent bug in ENG: checkout is down, assign it to Bo, due friday": [
        op.CreateTicket(
            title="checkout is down", team="ENG", priority="urgent", assignee="Bo", due="friday"
        )
    ],
    "new ticket: Upgrade Django\nWe are on 4.2.": [
        op.CreateTicket(title="Upgrade Django", description="We are on 4.2.")
    ],
    "assign ENG-4 to Bo and ENG-5 to Ana": [assign("Bo"), assign("Ana", "ENG-5")],
    "label ENG-4 bug and close it": [op.AddLabel(ticket="ENG-4", label="bug"), status()],
    "1. close ENG-4\n2. assign ENG-5 to me": [status(), assign("me", "ENG-5")],
    "close ENG-4 and ENG-5, then give them to Bo": [
        status(),
        status(ticket="ENG-5"),
        assign("Bo"),
        assign("Bo", "ENG-5"),
    ],
    "close ENG-4 and let @Ana know": [status()],
}


@pytest.mark.parametrize(("text", "operations"), PLAIN.items())
def test_a_plain_command_is_stated(text, operations):
    command = read(text)

    assert (list(command.operations), command.stated) == (operations, True)


def test_the_plain_commands_cover_every_operation():
    kinds = {type(each) for operations in PLAIN.values() for each in operations}

    assert kinds == set(op.Operation.__origin__.__args__)


@pytest.mark.parametrize(
    ("text", "action", "repo", "parameters"),
    [
        ("run check", "check", "", {}),
        ("Please re-run the “tests” on frontend", "tests", "frontend", {}),
        ("run the api build", "build", "api", {}),
        ("run check on api on branch fix/login", "check", "api", {"branch": "fix/login"}),
        ("build web on main", "build", "web", {"branch": "main"}),
        ("ship api to staging", "ship", "api", {"environment": "staging"}),
        ("deploy to prod", "deploy", "", {"1": "prod"}),
        ("release version=1.2", "release", "", {"version": "1.2"}),
        ("cut a release v1.2.3-rc.1.", "release", "", {"version": "v1.2.3-rc.1"}),
        ("run check branch=--force", "check", "", {"branch": "--force"}),
        ("run check on relay/fix-1", "check", "", {"branch": "relay/fix-1"}),
        ("release on main", "release", "", {"branch": "main"}),
        ("release colour=red", "release", "", {"colour": "red"}),
    ],
)
def test_a_saved_action_is_passed_on_with_every_word(text, action, repo, parameters):
    command = read(text)

    assert (command.action, command.repo, command.parameters) == (action, repo, parameters)
    assert command.stated


@pytest.mark.parametrize(
    ("text", "operations"),
    [
        ("close ENG-4?", [status()]),
        ("clsoe ENG-4", [status()]),
        ("ENG-4 can be closed", [status()]),
        ("ENG-4 -> done", [status("done")]),
        ("ENG-4 is a duplicate, close it", [status()]),
        ("close ENG-4 because it shipped", [status()]),
        ("don't close ENG-4, just assign it to Bo", [assign("Bo")]),
        (
            "FYI, comment on ENG-4: ENG-5 can be closed",
            [op.Comment(ticket="ENG-4", body="ENG-5 can be closed")],
        ),
        ("clsoe eng 4", [status(ticket="eng-4")]),
        ("please close", [status(ticket="")]),
        ("could ENG-4 be assigned to me?", [assign("me")]),
        ("ENG-4 needs to go to Bo", [assign("Bo")]),
        ("would you mind closing ENG-4", [status()]),
        ("creat a tiket", [op.CreateTicket()]),
        ("this keeps happening, file it and tag it ui", [op.CreateTicket(labels=("ui",))]),
        ("I'll take ENG-4", [assign("me")]),
        ("add bug to ENG-4", [op.AddLabel(ticket="ENG-4", label="bug")]),
        ("close and archive ENG-4", [status(), op.ArchiveTicket(ticket="ENG-4")]),
        (
            "comment on ENG-4: fixed if CI agrees",
            [op.Comment(ticket="ENG-4", body="fixed if CI agrees")],
        ),
        ("move to done and archive ENG-4", [status("done", ""), op.ArchiveTicket(ticket="ENG-4")]),
    ],
)
def test_a_looser_request_is_proposed_but_not_stated(text, operations):
    command = read(text)

    assert (list(command.operations), command.stated, command.hedge) == (operations, False, None)


@pytest.mark.parametrize(
    ("text", "hedge"),
    [
        ("don't close ENG-4", Hedge.NEGATION),
        ("well, don't just close, archive or delete ENG-4", Hedge.NEGATION),
        ("close ENG-4. Actually, don't.", Hedge.NEGATION),
        ("close all my tickets, except ENG-4", Hedge.NEGATION),
        ("create a ticket: login is down... just kidding", Hedge.NEGATION),
        ("move ENG-4 to done if CI passes", Hedge.CONDITION),
        ("assign ENG-4 to Bo unless he is away", Hedge.CONDITION),
        ("close ENG-4 tomorrow", Hedge.CONDITION),
        ("ship api to staging at 5pm", Hedge.CONDITION),
        ("close ENG-4. Only after the deploy.", Hedge.CONDITION),
        ("Bo wrote “delete ENG-4”", Hedge.QUOTATION),
        ("> run check", Hedge.QUOTATION),
        ("should we close ENG-4?", Hedge.QUESTION),
        ("how do I run check", Hedge.QUESTION),
        ("I'll close ENG-4", Hedge.REPORT),
        ("Bo set ENG-4 to done yesterday", Hedge.REPORT),
    ],
)
def test_a_hedge_is_named(text, hedge):
    command = read(text)

    assert (command.hedge, command.stated) == (hedge, False)


@pytest.mark.parametrize(
    "text",
    [
        "remove ENG-4 from the sprint",
        "close ENG-4's parent",
        "close the tickets",
        "close my urgent low tickets",
        "assign ENG-4 to him",
        "close ENG-9 through ENG-2",
        "remove utf-8",
        "delete 3f2a9c1",
        "check the logs",
        "build a login page",
        "create an issue template",
        "add a task to the queue",
        "delete",
        "comment on ENG-4 with a link to the PR",
        "add appropriate labels to ENG-4",
    ],
)
def test_words_that_only_look_like_a_command_propose_nothing(text):
    assert read(text) is None


def test_a_value_that_fits_no_parameter_is_passed_on_but_not_stated():
    command = read("ship v1.2.3")

    assert (command.parameters, command.stated) == ({"1": "v1.2.3"}, False)


@pytest.mark.parametrize("text", ["run build and check", "run check and close ENG-4"])
def test_no_part_of_a_request_is_dropped_in_silence(text):
    assert "one for each request" in read(text).problem


def test_too_many_changes_are_refused_with_the_limit():
    command = read("close ENG-1 through ENG-200, archive them, restore them")

    assert (command.operations, command.stated) == ((), False)
    assert "500" in command.problem


def test_every_command_in_the_manual_is_stated():
    page = (Path(__file__).parents[3] / "docs" / "phrases.md").read_text("utf-8")
    examples = re.findall(r"`([^`]+)`", page.partition("## Commands")[2].partition("## ")[0])

    assert len(examples) > 30
    assert [each for each in examples if not read(each).stated] == []
