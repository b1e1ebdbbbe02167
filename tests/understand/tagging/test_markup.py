import pytest

from routing.router import Intent
from routing.understand.tagging.labels import Kind, Role, Unsupported
from routing.understand.tagging.words import NameType
from routing.understand.training.markup import parse, tagged
from routing.understand.vocabulary import Team, Vocabulary


def test_markup_gives_the_text_and_its_parts():
    text, tagging = tagged(
        "@Relay <change>[close close] [ticket eng-4] <cannot:merge>and merge [wip] PR 12",
        Vocabulary(teams=(Team("Engineering", "ENG"),)),
    )
    change, cannot = tagging.parts
    assert text == "@Relay close eng-4 and merge [wip] PR 12"
    assert [span.role for span in change.spans] == [Role.NONE, Role.CLOSE, Role.TICKET]
    assert change.having(Role.TICKET)[0].names(NameType.TICKET) == ["ENG-4"]
    assert (cannot.kind, cannot.unsupported) == (Kind.CANNOT, Unsupported.MERGE)
    assert tagging.intent is Intent.PM_ACTION


@pytest.mark.parametrize("markup", ["no kind", "<change>[ticket ENG-4"])
def test_broken_markup_is_refused(markup):
    with pytest.raises(ValueError, match=r"kind|bracket"):
        parse(markup)
