import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.chat import Button, Card, code_block, plain
from integrations.slack.blocks import messages
from integrations.slack.mrkdwn import sections
from integrations.slack.text import unescape
from tests.fakes.slack import blocks as block_kit

FRAGMENTS = [
    *"*_`~[]()<>&|\\#-! \n",
    "```",
    "\n\n",
    "1. ",
    "word",
    "<!channel>",
    "<@U1>",
    "&lt;!here&gt;",
    "[a](!channel)",
    "[a](<@U1>)",
    "https://x.test/a",
    "&" * 700,
    "y" * 2990,
]


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("**done** [PR](https://example.com/1) `a**b`", "*done* <https://example.com/1|PR> `a**b`"),
        ("*soon* ~~never~~", "_soon_ ~never~"),
        ("# The **plan**\nfirst", "*The plan*\n\nfirst"),
        ("- a\n  - b\n- c\n\nafter", "• a\n    • b\n• c\n\nafter"),
        ("3. a\n4. b", "3. a\n4. b"),
        ("> one\n> two", "> one\n> two"),
        ("```python\nif a < b: **c\n```", "```\nif a &lt; b: **c\n```"),
        ("|a|b|\n|-|-|\n|1|2|", "*a*  |  *b*\n1  |  2"),
        ("see https://x.test/a_b?c=1&d=2.", "see <https://x.test/a_b?c=1&amp;d=2>."),
        ("“see https://x.test/a_b”", "“see <https://x.test/a_b>”"),
        ("[docs](docs/a.md) ![chart](https://x.test/c.png)", "docs <https://x.test/c.png|chart>"),
        (plain("snake_case_name, 2 * 3 * 4"), "snake_case_name, 2 * 3 * 4"),
        (plain("*not bold*"), "\u00ad*not bold*"),
        (plain("<!channel> outage"), "&lt;!channel&gt; outage"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, mrkdwn):
    assert sections(markdown) == [mrkdwn]


@pytest.mark.parametrize("text", ["x" * 3001, "&" * 2900, "word " * 7999 + "end"])
def test_long_text_is_escaped_then_split_and_none_is_lost(text):
    parts = messages(Card(text), key="k")

    shown = ""
    for part in parts:
        block_kit.check(part["blocks"])
        shown += "".join(unescape(b["text"]["text"]) for b in part["blocks"] if "text" in b)
    assert shown == text


def test_a_long_code_block_is_closed_and_reopened_at_each_cut():
    lines = [f"line {number}" for number in range(1000)]

    found = sections(code_block("\n".join(lines)))

    assert len(found) > 1
    assert all(text.startswith("```\n") and text.endswith("\n```") for text in found)
    assert [line for text in found for line in text.splitlines()[1:-1]] == lines


def test_text_past_five_messages_is_cut_with_a_link():
    parts = messages(Card("word " * 13_000), key="k", more_url="https://relay.test/log/1")

    assert len(parts) == 5
    assert "<https://relay.test/log/1|" in parts[-1]["text"]


def test_many_choices_become_a_menu_with_all_on_offer():
    choices = [Button(f"repo-{number}", "clarify", str(number)) for number in range(130)]

    (message,) = messages(Card("Which?", (*choices, Button("x" * 99, "cancel"))), key="k")

    block_kit.check(message["blocks"])
    elements = message["blocks"][1]["elements"]
    assert [len(element.get("options", ())) for element in elements] == [100, 30, 0]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_any_text_gives_valid_blocks_that_notify_only_the_cards_mentions(text):
    parts = messages(Card(text, mentions=("U0ANA",)), key="k", footer="For <!here>")

    references = set()
    for part in parts:
        block_kit.check(part["blocks"])
        assert len(part["text"]) <= 4000
        shown = [part["text"], *(b["text"]["text"] for b in part["blocks"] if "text" in b)]
        references |= set(re.findall(r"<(?!https?://|mailto:)[^>]*", " ".join(shown)))
    assert references == {"<@U0ANA"}
