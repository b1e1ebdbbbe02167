from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from integrations.chat import plain
from relay.templatetags.console import markdown

HARMLESS = {
    *("div", "p", "br", "hr", "em", "strong", "s", "code", "pre", "blockquote", "a"),
    *("ul", "ol", "li", "h1", "h2", "h3", "h4", "h5", "h6"),
}
PIECES = (
    *("<script>", "<img src=x onerror=y>", "![a](https://x.invalid/a.png)", "<javascript:x>"),
    *("[a](javascript:x)", "[a](JaVa&#115;cript:x)", "[a](data:text/html,x)", '[a](/b "c\\"d")'),
    *("[", "](", ")", "`", "```", "**", '"', "\n", "\n\n", "> ", "- ", "# ", "|a|\n|-:|\n", " "),
)
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_markdown_gives_bold_links_and_untouched_code():
    html = markdown("**done** [PR](https://example.com/1) `a**b`")

    assert '<strong>done</strong> <a href="https://example.com/1">PR</a> <code>a**b</code>' in html


@given(texts)
def test_no_text_becomes_a_script_an_image_or_a_style(text):
    for tag, attributes in elements(markdown(text)):
        assert tag in HARMLESS
        assert set(attributes) <= {"href", "title", "class", "start"}
        assert not attributes.get("href", "").lower().startswith(("javascript:", "data:"))


@given(texts)
def test_text_escaped_for_a_reply_makes_no_link(text):
    assert "a" not in [tag for tag, _ in elements(markdown(plain(text)))]
