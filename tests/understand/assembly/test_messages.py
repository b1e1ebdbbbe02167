import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing.router import Intent
from routing.understand.assembly.message import MAX_NAMED, MAX_REQUESTS
from routing.understand.tagging.labels import ROLES_OF, Kind, Role
from tests.understand.assembly.reading import exchange, one, read

CLOSE = "<change>[close close] [ticket ENG-4] "
SHIPPED = exchange(
    "<run>[action ship] [repo web] to [parameter staging] from [branch fix/a]", "It succeeded."
)
ALONE = {"addressed": False}


def runs(markup, *thread):
    return [(each.action, each.repo, each.parameters) for each in read(markup, *thread).requests]


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        (
            "[action deploy] [repo frontend] to [parameter prod]",
            [("ship", "web", {"environment": "production"})],
        ),
        ("[action release] [parameter v1.2.3]", [("release", "", {"version": "v1.2.3"})]),
        ("[action release] [parameter colour=red]", [("release", "", {"colour": "red"})]),
        ("[action get] it [action deployed]", [("ship", "", {})]),
        ("[action build] [repo api], sorry, [repo web]", [("build", "web", {})]),
        (
            "[action release] [repo api] [parameter 1.0] and [repo web] [parameter 2.0]",
            [("release", "api", {"version": "1.0"}), ("release", "web", {"version": "2.0"})],
        ),
        ("[action ship] to [parameter qa]", [("ship", "", {"1": "qa"})]),
        (
            "[action put] [repo web] on [parameter staging]",
            [("ship", "web", {"environment": "staging"})],
        ),
        (
            "[action tests] on [repo api] and [repo web]",
            [("check", "api", {}), ("check", "web", {})],
        ),
        (
            "[action check] <run>and [action build] [repo web] on [branch a/b]",
            [("check", "web", {"branch": "a/b"}), ("build", "web", {"branch": "a/b"})],
        ),
        (
            "[action build] [repo web] <run>then [action ship] it",
            [("build", "web", {}), ("ship", "web", {})],
        ),
        (
            "[action build] [repo web]. <run>The branch is [branch a/b]",
            [("build", "web", {"branch": "a/b"})],
        ),
    ],
)
def test_a_run_keeps_every_detail(markup, wanted):
    assert runs(f"<run>{markup}") == wanted


@pytest.mark.parametrize(
    ("markup", "repo", "parameters"),
    [
        ("now [parameter prod]", "web", {"environment": "production", "branch": "fix/a"}),
        ("run it [same again]", "web", {"environment": "staging", "branch": "fix/a"}),
        ("[same same] for [repo api]", "api", {"environment": "staging"}),
        ("[action ship] [repo api]", "api", {}),
    ],
)
def test_a_follow_up_to_a_run_keeps_what_is_not_said_to_differ(markup, repo, parameters):
    request = one(f"<run>{markup}", *SHIPPED)

    assert (request.action, request.repo, request.parameters) == ("ship", repo, parameters)
    assert request.stated == (not parameters)


def test_someones_branch_is_found_in_the_thread():
    thread = ("Bo", "it is on bo/retry"), ("Ana", "mine is on ana/other")

    assert runs("<run>[action build] [branch Bo's branch]", *thread)[0][2] == {"branch": "bo/retry"}


def test_a_verb_that_is_no_action_is_not_taken_for_one():
    found = read("<run>[action roll back] [parameter prod]")

    assert (found.requests[0].action, found.not_done) == ("roll back", ("roll back prod",))


def test_requests_keep_their_order_and_what_cannot_be_done_is_one_of_them():
    found = read(f"{CLOSE}<run>then [action build] [repo web] <cannot:merge>and merge PR 7")

    close, build, merge = found.requests
    assert (close.intent, build.intent) == (Intent.PM_ACTION, Intent.RUN_ACTION)
    assert (close.text, merge.text) == ("close ENG-4", "merge PR 7")
    assert merge.cannot.startswith("I can't merge") and "but I can" in merge.cannot


def test_requests_past_the_limit_are_named():
    many = (f"<run>[action build] [branch fix/{n}] " for n in range(MAX_REQUESTS + 1))

    assert read("".join(many)).not_done == (f"build fix/{MAX_REQUESTS}",)


@pytest.mark.parametrize(
    ("markup", "waits"),
    [
        (
            "<run>[action check] <run>and [wait_run if it passes] [action ship]",
            ["", "if it passes"],
        ),
        (f"<run>[wait_time at 6pm] [action build] {CLOSE}", ["at 6pm", "at 6pm"]),
        (f"{CLOSE}<change>[wait_merge once PR 7 is merged]", ["once PR 7 is merged"]),
        (
            f"{CLOSE}<change>and [archive archive] [ticket ENG-5] [wait_time on friday]",
            ["", "on friday"],
        ),
        ("<change>[ticket ENG-4] is due [due friday]", [""]),
    ],
)
def test_a_wait_goes_to_each_request_that_it_covers(markup, waits):
    assert [each.wait for each in read(markup).requests] == waits


@pytest.mark.parametrize(
    "markup",
    [
        "<forbidden>@Relay don't close [ticket ENG-4]",
        "<reported>@Relay Bo said close [ticket ENG-4]",
        "<hypothetical>@Relay we might ship",
        "<change>@Relay [close close] [ticket ENG-4]. <forbidden>Actually, don't.",
    ],
)
def test_what_is_no_command_proposes_nothing_and_says_so(markup):
    request = one(markup)

    assert (request.operations, request.action) == ((), "")
    assert "I have done nothing" in request.question


def test_what_is_unclear_is_asked_about_only_in_a_thread_of_two():
    unclear = "<change>sort out [ticket ENG-4]"

    assert one(unclear, *SHIPPED, **ALONE).question
    assert one(unclear, *SHIPPED, ("Bo", "good"), **ALONE).intent is Intent.IGNORE


def test_a_command_for_someone_else_is_ignored():
    assert one(CLOSE, *SHIPPED, to_relay=0.2, **ALONE).intent is Intent.IGNORE


def test_another_language_gets_a_question_and_the_answer_replaces_it():
    assert "English" in one("<foreign>bitte schließe das").question
    assert one("<foreign>bitte schließe das", answers=[CLOSE]).operations


WORDS = (
    "ENG-4",
    "it",
    "them",
    "Bo",
    "7",
    "the first two",
    "bug",
    "web",
    "prod",
    "friday",
    ",",
    "²",
)
CLAUSES = st.sampled_from(list(Kind)).flatmap(
    lambda kind: st.lists(
        st.tuples(st.sampled_from([Role.NONE, *sorted(ROLES_OF[kind])]), st.sampled_from(WORDS)),
        min_size=1,
        max_size=5,
    ).map(lambda spans: f"<{kind}>" + "".join(f"[{role} {words}] " for role, words in spans))
)
MESSAGES = st.lists(CLAUSES, min_size=1, max_size=4).map("".join)


@given(MESSAGES, MESSAGES)
def test_any_tagging_gives_requests_and_only_commands_give_changes(message, earlier):
    found = read(message, *exchange(earlier, "- ENG-1\n- ENG-2\nWhich?"))

    commands = ("<change>", "<create>", "<undo>", "<run>", "<follow_up>", "<read>")
    if not any(kind in message for kind in commands):
        assert not any(each.operations or each.action for each in found.requests)


def test_a_message_that_names_too_much_is_refused_whole():
    keys = ", ".join(f"[ticket ENG-{n}]" for n in range(MAX_NAMED + 1))

    request = one(f"<change>[close close] {keys}")

    assert (request.operations, "in parts" in request.cannot) == ((), True)


def test_among_several_people_a_question_must_surely_be_for_relay():
    def intent(to_relay):
        thread = (*SHIPPED, ("Bo", "good"))
        return one("<question:code>why so slow?", *thread, to_relay=to_relay, **ALONE).intent

    assert (intent(0.6), intent(0.9)) == (Intent.IGNORE, Intent.QUESTION)


def test_words_that_lead_up_to_a_run_do_not_repeat_the_last_one():
    [(_, _, parameters)] = runs("<run>looks good, <run>now [parameter prod]", *SHIPPED)

    assert parameters["environment"] == "production"


def test_an_action_with_no_role_is_not_lost_in_the_run_before():
    assert [run[0] for run in runs("<run>[action build] [repo web], <run>release")] == [
        "build",
        "release",
    ]


def test_actions_on_lines_of_their_own_are_all_run():
    found = runs("<run>[repo web]:\n[action build]\n[action release]")

    assert [action for action, *_ in found] == ["build", "release"]


def test_all_repos_are_run_when_one_of_them_is_named_first():
    found = runs("<run>[action build] both repos, [repo web] first")

    assert [repo for _, repo, _ in found] == ["web", "api"]


def test_talk_of_another_ticket_and_a_value_after_a_command_adds_a_tap():
    assert not one(f"{CLOSE}; <background>ENG-5 takes its place with Bo").stated


@pytest.mark.parametrize("words", ["except [repo web]", "but not [old web]", "apart from web"])
def test_a_repo_that_is_excepted_from_all_is_not_run(words):
    assert runs(f"<run>[action build] all repos {words}") == [("build", "api", {})]


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ("before you [action check] [repo web], [action build] it", ["build", "check"]),
        ("[action check] and [action build] [repo web]", ["check", "build"]),
        ("we usually [action check] first, <run>but just [action build] [repo web]", ["build"]),
        ("[action check] <run>and [action build] [repo web]. <forbidden>Skip the build", ["check"]),
        ("[parameter staging] is stale, <run>[action ship] [repo web] there", ["ship"]),
        ("[action chuck] [repo web] onto [parameter staging]", ["ship"]),
        ("[action restore] [repo web] to [parameter staging]", ["restore"]),
        ("[action seed] [repo web] on [parameter staging]", ["seed"]),
    ],
)
def test_only_the_runs_that_are_asked_for_are_made_in_their_order(markup, wanted):
    assert [(action, repo) for action, repo, _ in runs(f"<run>{markup}")] == [
        (action, "web") for action in wanted
    ]


def test_to_promote_a_deploy_is_to_repeat_it_on_the_next_environment():
    assert runs("<run>[action promote] it", *SHIPPED) == [
        ("ship", "web", {"environment": "production", "branch": "fix/a"})
    ]
