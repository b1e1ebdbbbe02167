import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.slack.text import decode, escape, mentioned

NAMES = {"U1": "Ana", "W2": "R&amp;D <lead>"}


@pytest.mark.parametrize(
    ("wire", "plain"),
    [
        ("<@U1> is a &lt; b in <#C1|ops>?", "@Ana is a < b in #ops?"),
        ("<@U1|ana> <@U9> <#C1|> <#C1>", "@Ana @U9 #C1 #C1"),
        ("<@W2>", "@R&amp;D <lead>"),
        ("<!here> <!subteam^S1|@oncall> <!subteam^S1>", "@here @oncall @group"),
        ("<!date^1800000000^{date}|Jan 15>", "Jan 15"),
        ("<https://x.test/?a=1&amp;b=2>", "https://x.test/?a=1&b=2"),
        ("see <https://x.test/1|the PR>", "see the PR (https://x.test/1)"),
        ("fix <http://setup.py|setup.py>", "fix setup.py"),
        ("<mailto:a@x.test|a@x.test>", "a@x.test"),
        ("&lt;@U1&gt; &amp;lt;", "<@U1> &lt;"),
    ],
)
def test_text_is_read_as_its_author_saw_it(wire, plain):
    assert decode(wire, NAMES.get) == plain


def test_a_typed_out_mention_is_not_one():
    assert mentioned("<@U1> &lt;@U3&gt; <@W2|x> <@U1>") == ["U1", "W2"]


@given(st.text("<>&|@#!;altgmpU1 \n"))
def test_whatever_was_typed_comes_back_unchanged(typed):
    assert decode(escape(typed), NAMES.get) == typed
    assert mentioned(escape(typed)) == []


@given(st.text("<>|@#!^U1 "))
def test_every_mention_in_any_wire_text_is_spelled_out(wire):
    assert decode(wire, lambda user: "Ana").count("@Ana") >= len(mentioned(wire))
