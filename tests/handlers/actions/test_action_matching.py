import pytest

from routing.models import Channel
from routing.models.actions import Run
from tests.support.chat import Chat

ENVIRONMENT = {"name": "environment", "choices": ["staging", "production"]}
ANYTHING = {"name": "target", "pattern": ".*"}


@pytest.mark.parametrize("typed", ["smoke-test", "Smoke Test", "“smoke_test”", "SMOKE"])
def test_a_name_or_alias_matches_however_it_is_typed(add_action, ask, typed):
    add_action(name="smoke-test", aliases=["smoke"])
    decision = ask(typed)
    assert (decision.action, decision.outcome) == ("smoke-test", "act")


def test_an_unknown_name_is_asked_about_likeliest_first(add_action, ask, chat, last_run):
    add_action(name="build")
    add_action(name="check")
    decision = ask("chekc")
    assert (decision.route, decision.rule, chat.labels) == ("clarify", 7, ["check", "build"])
    chat.tap("check")
    assert (last_run().name, last_run().state) == ("check", "succeeded")


def test_a_name_that_fits_two_is_no_match(add_action, ask):
    add_action(name="check")
    add_action(name="lint", aliases=["check"])
    assert ask("check").route == "clarify"


def test_with_no_actions_relay_says_where_to_add_one(ask, chat):
    assert ask().route == "clarify"
    assert "Settings → Saved actions" in chat.replies[-1]


@pytest.mark.parametrize("given", [{}, {"environment": "moon"}])
def test_a_missing_or_wrong_parameter_is_asked_for(add_action, ask, chat, last_run, given):
    add_action("echo", "{environment}", parameters=[ENVIRONMENT])
    assert ask(**given).route == "clarify"
    chat.tap("production")
    assert last_run().output == "production\n"


def test_a_default_never_replaces_a_wrong_value(add_action, ask):
    add_action(parameters=[ENVIRONMENT | {"default": "staging"}])
    assert ask(environment="live").route == "clarify"


def test_a_loose_word_goes_to_the_one_parameter_that_takes_it(add_action, ask, last_run):
    add_action(parameters=[ENVIRONMENT, {"name": "version", "pattern": r"\d+\.\d+"}])
    ask(first="1.2", second="Staging")
    assert last_run().parameters == {"environment": "staging", "version": "1.2"}


def test_a_loose_word_is_neither_dropped_nor_taken_for_a_branch(add_action, ask, chat):
    branch = {"name": "branch", "pattern": ".+", "default": "main"}
    add_action(parameters=[ENVIRONMENT | {"default": "staging"}, branch])
    assert ask(first="live").route == "clarify"
    assert chat.replies[-1].startswith("`live` is not a valid environment.")
    assert ask(environment="staging", mode="dry-run").route == "clarify"
    assert "environment=staging|production" in chat.replies[-1]


@pytest.mark.parametrize("given", [{"environment": "prod"}, {"first": "prod"}])
def test_a_shortened_choice_is_proposed_in_full(add_action, ask, chat, given):
    add_action(parameters=[ENVIRONMENT | {"default": "staging"}])
    assert ask(**given).guard == "guessed"
    assert "production" in chat.replies[-1]


@pytest.mark.parametrize("ref", ["v1.2.3", "main", "feature/login", "3f2a9c1"])
def test_a_loose_tag_branch_or_commit_is_what_to_run_on(add_action, ask, last_run, ref):
    branch = {"name": "branch", "pattern": ".+", "default": "trunk"}
    add_action(parameters=[ENVIRONMENT | {"default": "staging"}, branch])
    ask(first=ref)
    assert last_run().parameters == {"environment": "staging", "branch": ref}


def test_a_flag_is_not_lost_in_a_question_about_something_else(add_action, ask, chat):
    add_action(parameters=[ENVIRONMENT])
    ask(first="--dry-run")
    assert chat.replies[-1].startswith("I ran nothing")


@pytest.mark.parametrize(
    "value", ["--force", "-f", "a b", "a;id", "$(id)", "a\nb", "a/../b", "X=1"]
)
def test_even_the_widest_pattern_admits_no_flag_or_second_command(add_action, ask, value):
    add_action("sh", "-c", "echo {target}", parameters=[ANYTHING])
    assert ask(target=value).route == "clarify"
    assert not Run.objects.exists()


def test_a_value_that_the_author_never_wrote_needs_their_confirmation(add_action, ask):
    add_action(parameters=[ENVIRONMENT])
    assert ask(text="run check", environment="production").guard == "guessed"


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"kind": "build"}, "act"),
        *(({"kind": kind}, "approval") for kind in ("upload", "ship", "release", "")),
        ({"kind": "ship", "needs_approval": False}, "act"),
        ({"kind": "check", "needs_approval": True}, "approval"),
    ],
)
def test_approval_follows_the_kind_however_the_action_was_made(add_action, ask, fields, outcome):
    add_action(**fields)
    assert ask().outcome == outcome
    assert Run.objects.exists() == (outcome == "act")


@pytest.mark.parametrize("branch", ["relay/fix", "refs/heads/relay/fix", "origin/Relay/fix"])
def test_a_branch_that_relay_wrote_needs_approval(add_action, ask, chat, branch):
    add_action(parameters=[ANYTHING])
    assert ask(target=branch).guard == "action_needs_approval"
    assert "outside the sandbox" in chat.replies[-1]


def test_only_listed_people_may_ask(add_action, ask, chat, bo):
    add_action().people.add(bo)
    assert ask().guard == "not_allowed"
    assert "limited to other people" in chat.replies[-1]
    assert ask(by=bo).outcome == "act"


def test_an_action_stays_closed_when_its_only_channel_is_deleted(add_action, ask, workspace):
    releases = workspace.channels.create(source="slack", external_id="C1", name="releases")
    add_action(limited_to_channels=True).channels.add(releases)
    assert ask().guard == "not_allowed"
    Channel.objects.filter(pk=releases.pk).delete()
    assert ask().guard == "not_allowed"


def test_a_repo_that_the_action_is_not_for_is_never_swapped_for_its_own(
    add_action, ask, chat, workspace
):
    workspace.repos.create(name="web", url="/nowhere/web")
    add_action(repo=workspace.repos.create(name="api", url="/nowhere/api"))
    assert (ask(repo="web").route, chat.labels) == ("clarify", ["api"])


def test_naming_one_of_several_repos_for_an_action_that_has_none_needs_a_tap(
    add_action, ask, workspace
):
    add_action()
    workspace.repos.create(name="api", url="/nowhere/api")
    assert ask(repo="api").outcome == "act"
    workspace.repos.create(name="web", url="/nowhere/web")
    assert ask(repo="web").guard == "guessed"


SERVICE = {"name": "service", "pattern": "[a-z-]+", "default": "all"}


@pytest.mark.parametrize(
    ("text", "read", "service", "outcome"),
    [
        ("run restart service billing", {}, "billing", "act"),
        ("run restart service billing", {"1": "service billing"}, "billing", "act"),
        ("restart with service search-api", {"1": "service"}, "search-api", "act"),
        ("@Relay restart the billing service please", {}, "billing", "act"),
        ("run restart for billing", {}, "billing", "confirm"),
        ("restart billing", {"repo": "billing"}, "billing", "confirm"),
        ("restart all services", {}, "all", "act"),
        ("can you restart the service now?", {}, "all", "act"),
    ],
)
def test_a_default_never_replaces_a_value_that_the_reader_missed(
    add_action, ask, text, read, service, outcome
):
    add_action(name="restart", parameters=[SERVICE])
    decision = ask("restart", text=text, **read)
    shown = decision.message.matches[0]["run"]["parameters"]
    assert (shown, decision.outcome) == ({"service": service}, outcome)


@pytest.mark.parametrize(
    ("parameter", "text"),
    [
        (SERVICE, "restart billing and search"),
        (SERVICE, "restart, but not the billing service"),
        (SERVICE, "restart except billing"),
        ({"name": "service", "choices": ["all", "web"], "default": "all"}, "restart service moon"),
    ],
)
def test_a_missed_value_that_is_in_doubt_is_asked_about(add_action, ask, chat, parameter, text):
    add_action(name="restart", parameters=[parameter])
    assert ask("restart", text=text).route == "clarify" and "Which service" in chat.replies[-1]


def test_a_choice_that_the_reader_left_out_stays_out(add_action, ask, last_run):
    add_action(parameters=[ENVIRONMENT | {"default": "staging"}])
    ask(text="run check, and leave production alone")
    assert last_run().parameters == {"environment": "staging"}


def test_actions_are_offered_by_the_value_and_the_kind_that_were_said(add_action, ask, chat):
    place = [{"name": "environment", "choices": ["staging", "production"]}]
    add_action(name="shipment report")
    add_action(name="smoke", parameters=place)
    add_action(name="go live", kind="ship", parameters=place)
    ask("ship", text="ship to prod")
    assert chat.labels[:3] == ["go live", "smoke", "shipment report"]


@pytest.mark.parametrize(("unplaced", "is_named"), [("kick the pods", False), ("pods", True)])
def test_a_request_that_is_asked_about_is_not_also_called_dropped(
    add_action, chat, unplaced, is_named
):
    add_action(name="restart")
    asked = {"intent": "run_action", "action": "kick"}
    chat.say("@Relay kick the pods", understood=asked, not_done=[unplaced])
    assert ("could not place" in str(chat.replies)) is is_named


@pytest.mark.parametrize(
    ("first", "private", "is_named"),
    [("staging", False, True), ("production", False, False), ("staging", True, False)],
)
def test_a_card_says_when_the_same_run_is_waiting_already(
    add_action, ask, chat, bo, chen, worker, first, private, is_named
):
    place = [{"name": "environment", "choices": ["staging", "production"]}]
    add_action(name="ship", kind="ship", parameters=place)
    other = Chat(chen, worker)
    other.thread.channel = chen.workspace.channels.create(source="try", external_id="other")
    other.thread.save()
    asked = {"intent": "run_action", "action": "ship", "parameters": {"environment": first}}
    other.say(f"ship {first}", understood=asked).message.thread.messages.update(private=private)
    ask("ship", environment="staging")
    assert ("waiting for approval already" in chat.replies[-1]) is is_named


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("smoke prod pls", "(environment production)?"),
        ("smoke anything but prod", "Which environment"),
        ("smoke staging or prod", "Which environment"),
    ],
)
def test_a_choice_that_was_said_is_offered_once_the_action_is_picked(
    add_action, ask, chat, text, said
):
    add_action(parameters=[ENVIRONMENT])
    ask("smoke", text=text)
    chat.tap("check")
    assert said in chat.replies[-1]
