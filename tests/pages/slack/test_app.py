import json
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.fakes.slack import ANA, BEN, GUEST

PAGE = "/w/acme/settings/slack/"
PEOPLE = f"{PAGE}people/"


def manifest_in(url):
    return json.loads(parse_qs(urlsplit(url).query)["manifest_json"][0])


def test_an_admin_connects_slack_and_sees_the_test_mention_answered(visit, slack, workspace, chen):
    workspace.connections.all().delete()
    page = visit(chen, PAGE)
    app = manifest_in(page.get_by_role("link", name="Create the app").get_attribute("href"))
    assert app["settings"]["socket_mode_enabled"]
    assert list(app["oauth_config"]["scopes"]) == ["bot"]

    def submit(bot_token):
        page.get_by_label("Bot token").fill(bot_token)
        page.get_by_label("App-level token").fill(slack.app_token)
        page.get_by_role("button", name="Check and connect").click()

    submit(slack.user_token(ANA))
    expect(page.get_by_text("That is a person's own token")).to_be_visible()
    submit(slack.bot_token)
    expect(page.get_by_text("Waiting for the first mention")).to_be_visible()
    assert slack.bot_token not in page.content()
    assert workspace.channels.filter(name="#ops").exists()

    page.get_by_role("link", name="Events API").click()
    page.get_by_label("Signing secret").fill(slack.signing_secret)
    page.get_by_role("button", name="Check and save").click()
    expect(page.locator(".badge", has_text="Events API")).to_be_visible()
    slack.say("@Relay help")
    expect(page.get_by_text("Relay answered Ana in #dev")).to_be_visible()


def test_with_a_public_address_the_manifest_points_slack_at_it(slack, chen, as_person, settings):
    settings.RELAY_URL = "https://relay.acme.test"

    app = manifest_in(as_person(chen).get(PAGE).context["create_urls"]["with_own"])

    hook = "https://relay.acme.test/hooks/acme/slack"
    assert app["settings"]["event_subscriptions"]["request_url"] == hook
    assert app["settings"]["interactivity"]["request_url"] == hook
    assert app["oauth_config"]["redirect_urls"] == [
        "https://relay.acme.test/w/acme/me/slack/oauth/"
    ]


def test_a_broken_connection_is_mended_by_pasting_only_the_new_token(slack, chen, as_person):
    admin = as_person(chen)
    slack.revoke(slack.bot_token)
    assert "install it again" in admin.get(PAGE).text

    slack.tokens[slack.bot_token].revoked = False
    mended = admin.post(PAGE, {"bot_token": slack.bot_token}, follow=True)

    assert "install it again" not in mended.text
    assert slack.replies(slack.say("@Relay help"))


def test_disconnecting_deletes_the_tokens_and_closes_the_hook(slack, workspace, chen, as_person):
    as_person(chen).post(f"{PAGE}disconnect/")

    assert not workspace.connections.exists()
    assert not slack.deliver(slack.events_for(slack.write("@Relay help"))[0])


def test_roles_go_only_to_full_members_picked_from_the_directory(slack, workspace, chen, as_person):
    slack.page_size = 2
    admin = as_person(chen)

    offered = admin.get(PEOPLE).context["form"].fields["member"].choices
    for user in (BEN, GUEST):
        admin.post(PEOPLE, {"member": user, "roles": ["approver"]})

    assert [label for _, label in offered[1:]] == ["Ana (@ana)", "Ben (@ben)", "Cy (@cy)"]
    assert [(p.name, p.user) for p in workspace.people.filter(is_approver=True)] == [("Ben", None)]
    assert workspace.audit_events.latest("pk").changes == {"approver": [False, True]}
