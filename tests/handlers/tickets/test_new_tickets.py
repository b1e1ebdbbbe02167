import pytest

from tests.support.operations import change


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("create a bug: checkout is down", ["bug"]),
        ("file an urgent bug report: checkout is down", ["bug"]),
        ("create a ticket: add a bug report form", []),
    ],
)
def test_a_new_bug_gets_the_bug_label(chat, sample, text, labels):
    chat.say(text)

    assert [label.name.lower() for label in sample("ENG-21").labels] == labels


@pytest.mark.parametrize(
    ("standing", "outcome"), [("member", "act"), ("guest", "reply"), ("external", "reply")]
)
def test_the_sample_tracker_assigns_to_no_outsider(do, sample, workspace, standing, outcome):
    person = workspace.people.create(name="Gwen")
    person.identities.create(
        workspace=workspace, source="slack", external_id="U9", standing=standing
    )

    assert do(change("ENG-4", "assignee", "Gwen")).outcome == outcome
