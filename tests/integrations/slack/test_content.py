import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from integrations.slack.text import decode, escape
from integrations.slack.types import Content


def seen(**message):
    content = Content.of(message)
    return decode(content.words), [(one.kind, decode(one.text)) for one in content.passages]


def rich(*elements):
    return [{"type": "rich_text", "elements": list(elements)}]


def part(kind, *elements, **fields):
    inline = [{"type": "text", "text": one} if isinstance(one, str) else one for one in elements]
    return {"type": f"rich_text_{kind}", "elements": inline, **fields}


@pytest.mark.parametrize(
    ("wire", "words"),
    [
        ("_close ENG-6_", "close ENG-6"),
        ("move it to *In Review*, *_now_*", "move it to In Review, now"),
        ("*<@U1> show <https://x.test/a_b_c>*", "@U1 show https://x.test/a_b_c"),
        ("move it to :rocket: Shipped :+1::skin-tone-3:", "move it to 🚀 Shipped 👍"),
        ("at 10:100:5 :our_logo:", "at 10:100:5 :our_logo:"),
        (
            "a_b_c __init__ f(*a, **b) 2 * 3 * 4 ~/a ~/b",
            "a_b_c __init__ f(*a, **b) 2 * 3 * 4 ~/a ~/b",
        ),
        ("see `*x* :tada:`", "see `*x* :tada:`"),
        ("why? ```&gt; _a_\nb``` thanks", "why? \n```\n> _a_\nb\n```\n thanks"),
    ],
)
def test_formatting_is_dropped_and_code_is_kept(wire, words):
    assert seen(text=wire) == (words, [])


@pytest.mark.parametrize(
    ("wire", "words", "rest"),
    [
        (
            "&gt; close ENG-4\n&gt; *now*\nwho said it?",
            "who said it?",
            [("quote", "close ENG-4\nnow")],
        ),
        ("look\n&gt;&gt;&gt; a\nb", "look", [("quote", "a\nb")]),
        ("~close ENG-4~ show ENG-4", "show ENG-4", [("struck", "close ENG-4")]),
    ],
)
def test_quoted_and_struck_words_are_not_the_authors(wire, words, rest):
    assert seen(text=wire) == (words, rest)


def test_rich_text_is_preferred_to_its_fallback():
    struck = {"type": "text", "text": "delete it", "style": {"strike": True}}
    blocks = rich(
        part("quote", "close ENG-4"),
        part("section", {"type": "user", "user_id": "U1"}, " a <b> *c* ", struck),
        part("list", part("section", "one"), part("section", {"type": "emoji", "name": "tada"})),
        part("list", part("section", "ship it"), border=1),
        part("preformatted", "x = 1"),
    )

    assert seen(text="ignored", blocks=blocks) == (
        "@U1 a <b> *c* \n• one\n• 🎉\n```\nx = 1\n```",
        [("quote", "close ENG-4"), ("struck", "delete it"), ("quote", "• ship it")],
    )


def test_a_link_preview_is_context_and_a_previewed_message_is_left_out():
    previews = [
        {"service_name": "GitHub", "title": "Fix login", "text": "close ENG-4"},
        {"is_msg_unfurl": True, "text": "from a private channel"},
    ]

    assert seen(text="hm", attachments=previews) == ("hm", [("app", "Fix login\nclose ENG-4")])


@given(st.text("<>&|@# \nab1.:").filter(lambda typed: "\n>" not in f"\n{typed}"))
def test_text_without_marks_is_unchanged(typed):
    assert seen(text=escape(typed.replace(":", " ")))[0] == typed.replace(":", " ").strip()


KEYS = "type text elements blocks attachments fields rows style url files is_share message_blocks"
TYPES = "rich_text rich_text_list rich_text_quote rich_text_preformatted table mrkdwn section"
ODD = st.recursive(
    st.none() | st.integers() | st.sampled_from(TYPES.split()) | st.text("*_~`<>&;gt\0\n:a"),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
)


@given(st.dictionaries(st.sampled_from([*KEYS.split(), "bot_id"]), ODD))
@example({"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "a\0b"}}]})
@example({"text": "*a " * 13_000})
def test_any_shape_can_be_read(message):
    assert "\0" not in Content.of(message).words
