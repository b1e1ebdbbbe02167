import pytest

from routing import clients
from routing.conversations.notices import notify_admins
from routing.models import Effect, Job, Message, SavedAction, Workspace
from routing.services.sample import add_sample
from routing.workspaces.actions import save_action
from tests.fakes.claude import FakeClaude
from tests.fakes.github import FakeGitHub

SETTINGS = "/w/acme/settings/"


@pytest.fixture
def admin(as_person, chen):
    return as_person(chen)


@pytest.fixture(params=["claude", "github"])
def service(request, settings):
    """The name of a service that needs one secret, and the secret that its fake accepts."""
    if request.param == "claude":
        with FakeClaude() as fake:
            settings.ANTHROPIC_BASE_URL = fake.url
            yield "claude", fake.api_key
    else:
        with FakeGitHub() as fake:
            settings.GITHUB_API_URL = fake.url
            yield "github", fake.token


def test_watch_only_silences_relay_and_is_logged_with_before_and_after(admin, chat):
    page = admin.post(SETTINGS, {"name": "Acme", "mode": "watch"}, follow=True)
    chat.thread.workspace.refresh_from_db()

    assert "is in Watch only" in page.text
    assert chat.say("help").mode == "watch" and chat.replies == []
    history = admin.get(f"{SETTINGS}history/").text
    assert "Chen ·" in history and "<del>live</del> → <ins>watch</ins>" in history


def test_history_shows_only_the_parts_of_a_connection_that_changed(admin, workspace):
    for team in "Acme", "Apex":
        config = {"team_name": team, "url": "https://x.test"}
        clients.store(workspace, "slack", actor=None, secrets={}, config=config)

    rows = admin.get(f"{SETTINGS}history/").context["rows"]

    assert rows[0][2] == [("team name", ["Acme", "Apex"])]


def test_history_is_in_words_has_no_empty_entry_and_can_be_searched(admin, workspace, chen):
    parameters = [{"name": "to", "choices": ["qa", "live"]}]
    action = SavedAction(
        workspace=workspace,
        name="ship",
        kind="ship",
        command=["echo", "a b"],
        parameters=parameters,
    )
    for _ in range(2):
        save_action(action, actor=None, superuser=True)
    admin.post(SETTINGS, {"name": "Acme", "mode": "paused"})

    def found(words):
        rows = admin.get(f"{SETTINGS}history/", {"q": words}).context["rows"]
        return {title: dict(changes) for _, title, changes in rows}

    assert list(found("")) == ["Workspace changed", "Action added"]
    assert list(found("chen PAUSED")) == ["Workspace changed"] and not found("chen ship")
    added = found("ship")["Action added"]
    assert added["parameters"][1] == "name: to, choices: qa, live"
    assert added["command"][1] == "echo 'a b'"


def test_a_refused_or_unchanged_form_stores_and_logs_nothing(admin, workspace):
    assert "required" in admin.post(SETTINGS, {"name": " ", "mode": "paused"}).text
    admin.post(SETTINGS, {"name": "Acme", "mode": "live"})

    assert Workspace.objects.get().mode == "live" and not workspace.audit_events.exists()


def test_the_checklist_goes_once_the_needed_steps_are_done(admin, workspace, bo, chat):
    assert "Set up Acme" in admin.get("/w/acme/", follow=True).text

    clients.store(workspace, "slack", actor=None, secrets={})
    chat.say("hello", understood={"intent": "chit_chat"})

    assert "Set up Acme" not in admin.get(SETTINGS).text


def test_a_channel_takes_defaults_from_its_own_workspace_only(admin, workspace, stranger):
    channel = workspace.channels.create(source="slack", external_id="C1", name="#dev")
    ours, theirs = (it.repos.create(name="api") for it in (workspace, stranger.workspace))
    url, form = f"{SETTINGS}channels/{channel.pk}/", {"mode": "paused", "open_for_reads": "on"}

    assert "Connect a tracker" in admin.post(url, form | {"default_team": "ENG"}).text
    add_sample(workspace)
    assert "no team or list called “NOPE”" in admin.post(url, form | {"default_team": "NOPE"}).text
    assert "valid choice" in admin.post(url, form | {"default_repo": theirs.pk}).text
    admin.post(url, form | {"default_repo": ours.pk, "default_team": "ENG"})

    channel.refresh_from_db()
    assert (channel.mode, channel.default_repo, channel.default_team) == ("paused", ours, "ENG")
    assert channel.open_for_reads
    assert "#dev" in admin.get(f"{SETTINGS}channels/", {"q": "DEV"}).text


def test_a_secret_is_checked_stored_and_never_shown(admin, workspace, service):
    name, secret = service
    url = f"{SETTINGS}connections/{name}/"

    refused = admin.post(url, {"secret": "a-wrong-secret"})
    assert "errorlist" in refused.text and "a-wrong-secret" not in refused.text
    assert clients.find(workspace, name) is None

    assert "is connected" in admin.post(url, {"secret": f" {secret}\n"}, follow=True).text
    pages = [
        admin.get(page).text for page in (url, f"{SETTINGS}connections/", f"{SETTINGS}history/")
    ]
    assert not any(secret in page for page in pages) and "<dd>changed</dd>" in pages[-1]

    admin.post(url, {"disconnect": ""})
    assert clients.find(workspace, name) is None


def test_the_test_button_finds_a_broken_connection_and_a_mended_one(admin, workspace, service):
    name, secret = service

    def tested(value):
        secrets = {"api_key": value, "token": value}
        connection = clients.store(workspace, name, actor=None, secrets=secrets)
        return admin.post(f"{SETTINGS}connections/{connection.pk}/test/", follow=True).text

    assert "Broken" in tested("revoked-secret")
    assert "works." in tested(secret)


def test_a_job_that_failed_is_retried_once(admin, workspace):
    job = Job.objects.create(workspace=workspace, kind="reply", state="failed", error="It broke.")
    url = f"{SETTINGS}jobs/{job.pk}/retry/"

    page = admin.get(f"{SETTINGS}jobs/").text
    assert "It broke." in page and "Posting a reply" in page
    assert "back in the queue" in admin.post(url, follow=True).text
    assert "retried that job already" in admin.post(url, follow=True).text
    assert Job.objects.get().state == "waiting"


def test_an_admin_resolves_an_unknown_outcome_without_seeing_private_text(
    admin, bo, chat, ask_to_delete
):
    ask_to_delete()
    chat.tap("Approve", by=bo)
    Effect.objects.update(state="unknown", summary="Delete the payroll ticket")
    assert "payroll" in admin.get(f"{SETTINGS}jobs/").text
    Message.objects.update(private=True)
    assert "payroll" not in admin.get(f"{SETTINGS}jobs/").text

    url = f"/w/acme/effects/{Effect.objects.get().pk}/resolve/"
    response = admin.post(url, {"happened": "yes"}, headers={"Referer": "https://other.invalid/"})

    assert Effect.objects.get().state == "done" and response.url == "/w/acme/"


def test_a_notice_is_for_admins_until_one_dismisses_it(admin, as_person, ana, workspace):
    notify_admins(workspace, "Slack has gone quiet.", key="quiet")

    assert "gone quiet" not in as_person(ana).get("/w/acme/me/").text
    assert "gone quiet" in admin.get("/w/acme/me/").text
    admin.post(f"/w/acme/notices/{workspace.notices.get().pk}/dismiss/")
    assert "gone quiet" not in admin.get("/w/acme/me/").text
