"""Claude's reading acts at once only where the author's own words bear it out."""

import pytest

from benchmarks.never_acts import VOCABULARY
from routing.understand.built_in import BuiltInReader
from routing.understand.claude.reader import ClaudeReader
from routing.understand.types import ReaderInput, Turn
from tests.fakes import claude_rules
from tests.support.operations import change, is_, listed


class Says:
    def __init__(self, requests):
        self.reply = {"to_relay": 1.0, "requests": [{"confidence": 0.9} | one for one in requests]}

    def ask(self, shape, **options):
        return shape.model_validate(claude_rules.completed(self.reply, shape.model_json_schema()))


def read(text, *requests, **fields):
    reader = ClaudeReader(Says(requests), BuiltInReader(), model="claude")
    return reader.read(ReaderInput(text=text, vocabulary=VOCABULARY, **fields))


def changing(quote, ticket="ENG-4", field="status", value="closed", mode="set"):
    changes = [{"field": field, "mode": mode, "value": value}]
    return {"kind": "change", "quote": quote, "tickets": [ticket], "changes": changes}


def running(quote, action="build", repo="web", **parameters):
    given = [{"name": name, "value": value} for name, value in parameters.items()]
    return {"kind": "run", "quote": quote, "action": action, "repo": repo, "parameters": given}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The fix is out, so close ENG-4", changing("Close eng-4")),
        (
            "set ENG-4 priority to p1",
            changing("set ENG-4 priority to p1", field="priority", value="high"),
        ),
        ("ENG-4 looks finished to me. Please close ENG-4.", changing("close ENG-4")),
        ("archive ENG-4", changing("archive ENG-4", field="archived", value="")),
        ("build frontend on fix/a", running("build frontend on fix/a", branch="fix/a")),
    ],
)
def test_a_quote_that_holds_the_ticket_and_the_value_is_stated(text, wanted):
    assert read(text, wanted).requests[0].stated


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("handle this", changing("close ENG-4")),
        ("close ENG-4", changing("close ENG-4", ticket="ENG-5")),
        ("close ENG-44", changing("close ENG-4")),
        ("close ENG-4", changing("close ENG-4", field="archived", value="")),
        ("show ENG-4", changing("show ENG-4")),
        ("assign ENG-4 to Bo", changing("assign ENG-4 to Bo", field="assignee", value="Ana")),
        (
            "assign ENG-4 to Bo and ENG-5 to Ana",
            changing("assign ENG-4 to Bo and ENG-5 to Ana", field="assignee", value="Ana"),
        ),
        ("take Bo off ENG-4", changing("take Bo off ENG-4", field="assignee", value="Bo")),
        ("close ENG-4 if CI passes", changing("close ENG-4")),
        ('Bo said "close ENG-4"', changing("close ENG-4")),
        ("should we close ENG-4?", changing("close ENG-4")),
        ("check the logs", running("check the logs", "check", "")),
        ("build web", running("build web", branch="relay/x")),
        ("build web on fix/a", running("build web on fix/a")),
    ],
)
def test_anything_else_is_a_guess(text, wanted):
    assert not read(text, wanted, thread=(Turn("Bo", "close ENG-4"),)).requests[0].stated


def test_what_the_author_forbade_is_not_even_proposed():
    [request] = read("don't close ENG-4", changing("close ENG-4")).requests

    assert (request.operations, bool(request.question)) == ((), True)


def test_a_plain_request_that_claude_leaves_out_is_named():
    found = read("close ENG-4 and build web", changing("close ENG-4"))

    assert (found.not_done, found.requests[0].stated) == (("and build web",), False)


def test_several_requests_with_a_wait_a_read_and_what_cannot_be_done():
    bugs = {"field": "label", "test": "is", "values": ["bug", "ui"], "negated": False}
    found = read(
        "close ENG-4 at 5pm, list bugs or ui and page Bo",
        changing("close ENG-4 at 5pm") | {"wait": "at 5pm"},
        {"kind": "read", "quote": "list bugs or ui", "conditions": [bugs], "tell": ["Mallory"]},
        {"kind": "cannot", "topic": "page", "quote": "page Bo"},
    )

    close, bugs, page = found.requests
    assert (close.operations, close.wait) == ((change("ENG-4", "status", "closed"),), "at 5pm")
    assert (bugs.operations, bugs.wait, bugs.tell) == ((listed(is_("label", "bug", "ui")),), "", ())
    assert (page.text, page.cannot[:12]) == ("page Bo", "I can't page")
