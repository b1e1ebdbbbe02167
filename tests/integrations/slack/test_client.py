import pytest

from integrations.errors import BadCredentials, NotFound, OutcomeUnknown, Permanent, Retryable
from integrations.slack import manifest
from integrations.slack.client import SlackClient
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, BEN, BOT, CY, DEV, SHARED, TEAM, FakeSlack

HELLO = {"text": "hello"}


def refusal(code):
    return Fault(Answer({"ok": False, "error": code}))


def test_a_token_tells_whose_it_is_and_what_it_may_do(bot):
    identity = bot.identity()

    assert (identity.team_id, identity.user_id) == (TEAM, BOT)
    assert identity.bot_id
    assert identity.scopes == set(manifest.manifest()["oauth_config"]["scopes"]["bot"])


@pytest.mark.parametrize(
    ("fault", "on_write", "on_read"),
    [
        (Fault(drop=True), OutcomeUnknown, Retryable),
        (Fault(Answer("<html>Bad gateway</html>", 502)), OutcomeUnknown, Retryable),
        (Fault(Answer("<html>Sign in to the network</html>")), OutcomeUnknown, Retryable),
        (refusal("fatal_error"), OutcomeUnknown, Retryable),
        (refusal("internal_error"), OutcomeUnknown, Retryable),
        (refusal("service_unavailable"), Retryable, Retryable),
        (refusal("rate_limited"), Retryable, Retryable),
        (refusal("token_revoked"), BadCredentials, BadCredentials),
        (refusal("channel_not_found"), NotFound, NotFound),
        (refusal("is_archived"), Permanent, Permanent),
    ],
)
def test_a_failure_says_whether_the_call_may_be_sent_again(slack, bot, fault, on_write, on_read):
    slack.misbehave(fault, times=2)

    with pytest.raises(on_write):
        bot.post(DEV, HELLO)
    with pytest.raises(on_read):
        bot.channel(DEV)
    assert len(slack.calls) == 2


def test_a_post_that_never_left_may_be_sent_again():
    with FakeSlack() as slack:
        client = SlackClient(slack.bot_token, base_url=slack.api_url)

    with pytest.raises(Retryable, match="could not be reached"):
        client.post(DEV, HELLO)


def test_a_rate_limit_is_passed_on_with_its_wait(slack, bot):
    slack.rate_limits = True
    for _ in range(20):
        bot.members()

    with pytest.raises(Retryable) as caught:
        bot.members()
    assert 0 < caught.value.retry_after <= 60


def test_a_missing_scope_is_named(slack, bot):
    slack.tokens[slack.bot_token].scopes.remove("users:read")

    with pytest.raises(Permanent, match="users:read"):
        bot.member(ANA)


def test_a_thread_is_read_across_pages_with_each_message_once(slack, bot):
    slack.page_size = 2
    root = slack.write("0")
    replies = [slack.write(str(number), thread=root) for number in range(1, 6)]

    assert [m.content.words for m in bot.messages(DEV, thread_ts=root.ts)] == list("012345")
    assert [
        m.content.words for m in bot.messages(DEV, thread_ts=root.ts, oldest=replies[2].ts)
    ] == list("45")


def test_only_active_colleagues_are_full_members(slack, bot):
    slack.page_size = 2
    slack.change_user(BEN, deleted=True, tell=False)

    members, cursor = bot.members()
    while cursor:
        page, cursor = bot.members(cursor)
        members += page

    assert [m.id for m in members if m.is_full_member(team_id=TEAM)] == [ANA, CY]
    assert bot.channel(SHARED).is_ext_shared


def test_a_colleague_in_a_sibling_workspace_is_a_full_member(slack, bot):
    user = slack.add_user("Dee", team_id="T0SIBLING", enterprise_user={"enterprise_id": "E0GRID"})

    assert bot.member(user).is_full_member(team_id=TEAM, enterprise_id="E0GRID")
    assert not bot.member(user).is_full_member(team_id=TEAM, enterprise_id="E0ELSE")
    assert not bot.member(user).is_full_member(team_id=TEAM)
