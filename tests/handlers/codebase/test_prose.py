import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from routing.handlers.codebase.prose import Prose

KNOWN = "https://example.com/pull/1"
prose = Prose(known_urls=frozenset({KNOWN}))


@pytest.mark.parametrize(
    "markdown",
    [
        f"**Done** in [the PR]({KNOWN}), *mostly*: `a**b` at 10:30",
        "1. One\n2. Two\n   \n   - nested\n\n```\nif a < b: pass\n```",
    ],
)
def test_ordinary_markdown_is_kept(markdown):
    assert prose(markdown) == markdown


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("[docs](https://example.org/?k=1)", "`docs`"),
        ("![](https://example.org/a.png)", "`image`"),
        ("see https://example.org/?k=1.", "see `https://example.org/?k=1`."),
        (f"{KNOWN}?k=1", f"`{KNOWN}?k=1`"),
        ("<!channel> <b>", r"\<!channel\> \<b\>"),
    ],
)
def test_an_address_that_claude_was_not_shown_is_no_link(markdown, shown):
    assert prose(markdown) == shown


PIECES = [*"[]()<>!`*\\\n :", "```", "    ", "- ", "&#91;", "a", "https://example.org", KNOWN]
PIECES += ["`a`", "`` ` ``", "`` `<b> ``", "&#10;", "1. ", f"[a]({KNOWN})", "[<b>](x)", "\\!"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_nothing_claude_writes_becomes_markup_that_reaches_out(markdown):
    tokens = MarkdownIt("commonmark").parse(prose(markdown))
    for token in [*tokens, *(child for block in tokens for child in block.children or ())]:
        assert token.type not in ("image", "html_inline", "html_block")
        assert token.attrs.get("href", KNOWN) == KNOWN


def test_a_table_and_struck_text_stay_readable():
    written = Prose()("~~Old~~ news\n\n| Name | Days |\n|---|---|\n| `ttl` | 30 |\n| grace | |")
    assert written == "~~Old~~ news\n\n- Name: `ttl`; Days: 30\n- Name: grace"


@pytest.mark.parametrize("mark", ["*", "_", "~~"])
@pytest.mark.parametrize("around", ["so {}", "![{}](x)", f"[{{}}]({KNOWN})"])
def test_deeply_nested_emphasis_keeps_its_words(mark, around):
    markdown = around.format(f"{mark * 3000}walrus{mark * 3000}")

    assert "walrus" in prose(markdown) and "walrus" in prose.line(markdown)
