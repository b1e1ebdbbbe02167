import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from routing.models import Message, Workspace
from routing.reports import listing, search
from routing.reports.listing import Criteria, DecisionList


@pytest.fixture
def found(workspace):
    def texts(words, **criteria):
        page = DecisionList(workspace, Criteria(words=words, **criteria)).page()
        return [row["text"] for row in page.rows]

    return texts


@pytest.mark.parametrize(
    ("words", "text", "matches"),
    [
        ("ENG-4", "close ENG-4 please", True),
        ("eng–4", "close ENG-4 please", True),
        ("ENG-4", "close ENG-40", False),
        ("ENG-4", "ENG-5 has 4 comments", False),
        ("LOGIN broken", "broken: the login", True),
        ("login broken", "the login works", False),
        ('"login broken"', "broken: the login", False),
        ("“the login”", "broken: the login", True),
        ("deploying", "who deployed it?", True),
        ("what is", "what is it?", True),
        ("cafe", "the café page", True),
        ("cafe\u0301", "the café page", True),
        ("don’t", "don't ship", True),
        ("auth.py", "see shop/auth.py:12", True),
        ("session_timeout", "where is SESSION_TIMEOUT set?", True),
        ("example.com", "look at https://example.com/a?b=1", True),
        ("привет", "привет всем", True),
        ("ship OR release", "ship it", False),
        ("NOT ship*", "do not ship", True),
        ("?!", "what?!", False),
    ],
)
def test_search_finds_whole_words_however_they_are_typed(decide, found, words, text, matches):
    decide(text)

    assert found(words) == ([text] if matches else [])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=st.text(st.sampled_from("ab4é \"'“*-:^(){}&|!<>%\\\x00"), min_size=1, max_size=12))
def test_nothing_typed_is_query_syntax(decide, found, words):
    if not Message.objects.exists():
        decide("zebra")

    assert found(words) == []
    assert found(f"{words} zebra") in ([], ["zebra"])


def test_the_index_follows_edits_and_never_holds_private_text(decide, found):
    decide("walrus in private", private=True)
    public = Message.objects.filter(decisions=decide("a walrus"))
    assert found("walrus") == ["a walrus"]

    public.update(text="a narwhal")
    assert (found("walrus"), found("narwhal")) == ([], ["a narwhal"])

    public.update(private=True)
    assert found("narwhal") == []


def test_search_keeps_to_the_workspace_and_the_other_filters(decide, found):
    elsewhere = Workspace.objects.create(slug="other", name="Other").people.create(name="Eve")
    decide("walrus elsewhere", by=elsewhere)
    decide("walrus thanks", intent="chit_chat", confidence=0.2)
    decide("walrus?")

    assert found("walrus") == ["walrus?", "walrus thanks"]
    assert found("walrus", equal={"route": "ignore"}) == ["walrus thanks"]
    assert found("walrus", confidence=(0.5, 1)) == ["walrus?"]


def test_search_reaches_past_the_newest_messages(decide, found, monkeypatch):
    monkeypatch.setattr(search, "MAX_SCANNED", 2)
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    for text in ("walrus 1", "walrus 2", "seal", "seal", "walrus 3"):
        decide(text)

    assert found("walrus") == ["walrus 3", "walrus 2"]
