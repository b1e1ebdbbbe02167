import pytest

from integrations.errors import Permanent
from integrations.slack.types import Member
from routing.models import Connection
from routing.services import registry
from routing.services.slack.directory import Directory
from routing.services.trackers import comments, connecting
from routing.trackers import Config, TrackerAccess
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import FakeLinear
from tests.support.trackers import AREAS, KEYS, connect, point_at


def ticked(connection):
    return [area.name for area in Config.of(connection).areas]


def test_a_confirmed_account_is_the_workspaces_and_opens_no_private_team(tracker, workspace):
    connection = workspace.connections.get()

    assert (connection.owner, ticked(connection)) == (None, ["Engineering", "Operations"])
    assert registry.get(connection.service).probe(connection) == ""


def meet_in_slack(person, email, *, guest=False):
    app = Connection(workspace=person.workspace, config={"team_id": "T1", "enterprise_id": ""})
    person.identities.create(workspace=person.workspace, source="slack", external_id="U1")
    Directory(app).note(Member(id="U1", team_id="T1", email=email, is_restricted=guest))


def test_any_other_key_is_its_makers_own_even_before_slack_knows_them(fake, workspace, ana):
    said = connect(fake, workspace, fake.ana)
    assert "carry the name Ana Ruiz (ana@acme.test)" in said
    assert workspace.connections.get().owner.name == "Ana Ruiz"

    meet_in_slack(ana, "Ana@acme.test")

    assert workspace.connections.get().owner == ana


@pytest.mark.parametrize("slack_first", [True, False])
@pytest.mark.parametrize(
    ("in_slack", "standing", "in_tracker", "guest", "joined"),
    [
        ("Kim@acme.test", "member", "kim@acme.test", False, True),
        ("kim@acme.test", "guest", "kim@acme.test", False, False),
        ("kim@acme.test", "member", "kim@acme.test", True, False),
        ("k\u0131m@acme.test", "member", "kim@acme.test", False, False),
        ("kim@acme.test", "member", "k\u0131m@acme.test", False, False),
        ("", "member", "", False, False),
    ],
)
def test_only_full_members_with_the_same_address_are_one_person(
    fake, workspace, ana, slack_first, in_slack, standing, in_tracker, guest, joined
):
    user = fake.add_user("Ana", email=in_tracker, guest=guest)
    meetings = [
        lambda: connect(fake, workspace, user),
        lambda: meet_in_slack(ana, in_slack, guest=standing == "guest"),
    ]
    for meet in meetings[::-1] if slack_first else meetings:
        meet()

    assert (workspace.connections.get().owner == ana) == joined


def test_a_persons_key_opens_nothing_until_they_choose(fake, workspace):
    said = connect(fake, workspace, fake.ana, **{AREAS[fake.service]: ""})

    assert ticked(workspace.connections.get()) == []
    assert "nothing yet. Its owner chooses" in said


@pytest.mark.parametrize("own", [False, True])
def test_connecting_again_opens_no_more_than_was_ticked(fake, workspace, own):
    for listed in "Operations", "":
        connect(fake, workspace, fake.ana if own else None, **{AREAS[fake.service]: listed})

    assert ticked(workspace.connections.get()) == ["Operations"]


def test_one_of_several_clickup_workspaces_must_be_named(workspace, settings):
    with FakeClickUp() as fake:
        point_at(fake, settings)
        fake.other_workspaces["9000002"] = "Side project"
        for wrong in "", "Umbrella":
            with pytest.raises(Permanent, match=r"CLICKUP_WORKSPACE .* Side project, Acme"):
                connect(fake, workspace, CLICKUP_WORKSPACE=wrong)

        for wanted, areas in ("9000002", []), ("ACME", ["Engineering", "Operations"]):
            connect(fake, workspace, CLICKUP_WORKSPACE=wanted)
            assert ticked(workspace.connections.get()) == areas


def test_confirming_later_turns_an_own_connection_into_the_workspaces(fake, workspace):
    connect(fake, workspace, fake.relay)
    connect(fake, workspace)

    assert workspace.connections.get().owner is None


@pytest.mark.parametrize(
    ("key", "reason"), [("", "Set "), ("wrong", "refused"), ("“k”", "copy it")]
)
def test_a_bad_key_is_not_stored(fake, workspace, key, reason):
    with pytest.raises(Permanent, match=reason):
        registry.get(fake.service).connect_from_environment(workspace, {KEYS[fake.service]: key})

    assert not workspace.connections.exists()


def test_teams_can_be_listed_and_an_unknown_one_is_named(fake, workspace):
    connect(fake, workspace, **{AREAS[fake.service]: " security; ENGINEERING,"})
    assert ticked(workspace.connections.get()) == ["Engineering", "Security"]

    with pytest.raises(Permanent, match="“Sales” must name exactly one of: Engineering"):
        connect(fake, workspace, **{AREAS[fake.service]: "Sales"})


def test_disconnecting_withdraws_what_was_to_use_the_connection(tracker, workspace, chat, chen):
    chat.say("delete ENG-1")

    connecting.disconnect(workspace.connections.get(), actor=chen)

    assert workspace.approvals.get().state == "withdrawn"


def test_a_linear_app_needs_no_confirmation_and_its_new_token_is_kept(workspace, settings):
    with FakeLinear() as fake:
        point_at(fake, settings)
        app = {"LINEAR_CLIENT_ID": fake.client_id, "LINEAR_CLIENT_SECRET": fake.client_secret}
        registry.get("linear").connect_from_environment(workspace, app)
        assert len(fake.app_tokens) == 1
        fake.app_tokens.clear()

        for _ in range(2):
            TrackerAccess(workspace.connections.get(owner=None)).tracker.teams()

        assert fake.app_tokens == {f"Bearer {workspace.connections.get().secrets['token']}"}


def test_a_suspended_clickup_hook_is_revived_and_removed_on_leaving(workspace, settings, worker):
    settings.RELAY_URL = "https://relay.test"
    with FakeClickUp() as fake:
        point_at(fake, settings)
        connect(fake, workspace)
        (hook,) = fake.webhooks
        assert hook["endpoint"] == "https://relay.test/hooks/acme/clickup"
        hook["health"]["status"] = "suspended"

        comments.watch_webhooks()
        worker.drain()
        assert hook["health"]["status"] == "active"

        connecting.disconnect(workspace.connections.get(), actor=None)
        assert fake.webhooks == []
