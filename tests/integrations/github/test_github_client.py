import time

import pytest

from integrations.errors import BadCredentials, NotFound, OutcomeUnknown, Permanent, Retryable
from integrations.github import GitHub, ReviewNote, slug_of
from tests.fakes.github import FakeGitHub
from tests.fakes.server import Answer, Fault

SHOP = "acme/shop"
PULL = {"head": "relay/fix", "base": "main", "title": "Fix login", "body": "Approved by Bo."}


@pytest.fixture
def fake():
    with FakeGitHub() as fake:
        yield fake


@pytest.fixture
def repo(fake):
    repo = fake.add_repo(SHOP)
    repo.add_branch("relay/fix")
    repo.add_workflow("ship.yml", {"env": True})
    return repo


@pytest.fixture
def client(fake, repo):
    return GitHub(fake.token, fake.url)


@pytest.mark.parametrize(
    ("url", "api", "slug"),
    [
        ("https://github.com/acme/shop.git", "https://api.github.com", SHOP),
        ("https://www.GitHub.com/acme/shop/", "https://api.github.com", SHOP),
        ("https://api.corp.example/acme/shop", "https://api.corp.example/api/v3", SHOP),
        ("https://github.com.evil.example/acme/shop", "https://api.github.com", ""),
        ("https://github.com/acme/..", "https://api.github.com", ""),
        ("/srv/acme/shop", "https://api.github.com", ""),
    ],
)
def test_only_an_address_on_this_github_has_a_slug(url, api, slug):
    assert slug_of(url, api) == slug


def test_a_good_token_gives_its_login(client):
    assert client.check() == "relay-acme"


@pytest.mark.parametrize("token", ["ghp_wrong", "ghs_1_lasts.an-hour", "Bearer ghp_x", "ghp_é", ""])
def test_a_bad_token_is_refused_without_being_repeated(fake, token):
    with pytest.raises(BadCredentials) as error:
        GitHub(token, fake.url).check()
    assert "gh" not in str(error.value)


def test_a_renamed_repository_is_followed_for_reads_and_writes(fake, client):
    fake.renamed["acme/old"] = SHOP
    assert client.repository("acme/old").slug == SHOP
    assert client.open_pull("acme/old", **PULL).number == 1


def test_a_pull_request_is_opened_once_even_if_the_answer_is_lost(fake, repo, client):
    fake.misbehave(Fault(drop=True), on="POST")
    with pytest.raises(OutcomeUnknown):
        client.open_pull(SHOP, **PULL)
    pull = client.open_pull(SHOP, **PULL)
    assert (pull.number, pull.draft, len(repo.pulls)) == (1, True, 1)


def test_losing_the_race_to_open_a_pull_request_finds_the_winner(fake, repo, client):
    repo.add_pull(head="relay/fix", number=7)
    fake.misbehave(Fault(answer=Answer([])), on="GET")
    assert client.open_pull(SHOP, **PULL).number == 7


def test_a_closed_pull_request_is_not_opened_again(repo, client):
    repo.add_pull(head="relay/fix", state="closed", merged_at="2027-01-01T00:00:00Z")
    assert client.open_pull(SHOP, **PULL).state == "merged"


def test_long_text_is_cut_and_a_repository_without_drafts_gets_a_plain_pull(repo, client):
    repo.allows_drafts = False
    pull = client.open_pull(SHOP, **PULL | {"title": "t" * 300, "body": "b" * 70_000})
    assert (pull.draft, len(pull.title), len(pull.body)) == (False, 256, 65_536)


def test_a_branch_that_was_not_pushed_is_named_as_the_cause(client):
    with pytest.raises(Permanent, match="head is invalid"):
        client.open_pull(SHOP, **PULL | {"head": "relay/missing"})


def test_an_oversized_diff_is_rebuilt_from_its_files(repo, client):
    repo.add_pull(head="relay/fix")
    whole = client.diff(SHOP, 1)
    repo.largest_diff = 1
    assert client.diff(SHOP, 1) == whole
    assert "+    audit(user.name)" in whole


def test_lists_go_past_the_first_page(repo, client):
    for number in range(130):
        repo.add_pull(head=f"b{number}")
    assert [pull.number for pull in client.pulls(SHOP, limit=120)] == list(range(130, 10, -1))


def test_a_review_is_posted_once_even_if_the_answer_is_lost(fake, repo, client):
    repo.add_pull(head="relay/fix")
    review = {"commit": "1" * 40, "body": "Hm.", "notes": [ReviewNote("shop/auth.py", 2, "None?")]}
    fake.misbehave(Fault(drop=True), on="POST")
    with pytest.raises(OutcomeUnknown):
        client.review(SHOP, 1, **review, key="k")
    url = client.review(SHOP, 1, **review, key="k")
    [posted] = repo.reviews
    assert (posted["html_url"], posted["event"], len(posted["comments"])) == (url, "COMMENT", 1)


def test_a_note_outside_the_diff_moves_into_the_review_body(repo, client):
    repo.add_pull(head="relay/fix")
    notes = [ReviewNote("shop/auth.py", 99, "Unused.")]
    client.review(SHOP, 1, commit="1" * 40, body="Hm.", notes=notes, key="k")
    assert "`shop/auth.py:99`: Unused." in repo.reviews[0]["body"]


def test_red_ci_is_explained_by_checks_statuses_and_the_log_up_to_its_error(repo, client):
    sha = repo.sha("relay/fix")
    repo.finish(repo.add_run(sha=sha, name="Lint"), "success", job="lint")
    log = "noise\n" * 50_000 + "FAILED test_login\n##[error]Exit code 1.\nCleaning up"
    repo.finish(repo.add_run(sha=sha), "failure", log=log)
    status = {"context": "jenkins", "state": "error", "target_url": None, "description": None}
    repo.statuses.append({"sha": sha, **status})

    job, status, passed = client.checks(SHOP, sha).results
    assert [(c.name, c.failed) for c in (status, passed)] == [("jenkins", True), ("Lint", False)]
    tail = client.log_or_reason(SHOP, job)
    assert job.failed_steps == ("Run test",)
    assert tail.endswith("noise\nFAILED test_login\n##[error]Exit code 1.")
    assert len(tail) == 20_000


@pytest.mark.parametrize("expired", [True, False])
def test_a_missing_log_still_names_the_failed_job(repo, client, expired):
    repo.finish(repo.add_run(), "cancelled")
    repo.logs = {} if expired else dict.fromkeys(repo.logs)
    [job] = client.checks(SHOP, repo.sha("main")).results
    assert (job.name, client.log_or_reason(SHOP, job)[:8]) == ("test", "(No log.")


def test_only_a_workflows_newest_run_counts(repo, client):
    repo.finish(repo.add_run(), "failure")
    repo.finish(repo.add_run(), "success")
    assert [run.failed for run in client.checks(SHOP, repo.sha("main")).results] == [False]


def test_a_source_that_the_token_may_not_read_is_named_beside_the_other(fake, repo, client):
    repo.finish(repo.add_run(), "success")
    fake.withheld.add("statuses=read")
    checks = client.checks(SHOP, repo.sha("main"))
    assert (len(checks.results), "statuses=read" in checks.unread[0]) == (1, True)


def test_a_dispatched_run_can_be_cancelled_twice(client):
    run_id = client.dispatch(SHOP, "ship.yml", ref="main", inputs={"env": "staging"})
    assert not client.run(SHOP, run_id).finished
    client.cancel(SHOP, run_id)
    client.cancel(SHOP, run_id)
    assert client.run(SHOP, run_id).conclusion == "cancelled"


def test_a_dispatch_is_never_resent(fake, client):
    fake.misbehave(Fault(answer=Answer("", 502)))
    with pytest.raises(OutcomeUnknown):
        client.dispatch(SHOP, "ship.yml", ref="main", inputs={"env": "staging"})
    assert len(fake.calls) == 1


def test_a_missing_permission_is_named(fake, client):
    fake.withheld.add("actions=write")
    with pytest.raises(Permanent, match="needs the permission actions=write"):
        client.dispatch(SHOP, "ship.yml", ref="main", inputs={})


@pytest.mark.parametrize("name", ["..", "../../pulls", "a?b"])
def test_a_name_cannot_change_the_path(fake, client, name):
    with pytest.raises(NotFound):
        client.dispatch(SHOP, name, ref="main", inputs={})
    assert all(call.path.endswith("/dispatches") for call in fake.calls)


def test_each_form_of_rate_limit_says_how_long_to_wait(fake, client):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
    for answer, wait in [
        (Answer({}, 429, {"Retry-After": "17"}), 17),
        (Answer({}, 403, spent), 3000),
        (Answer({"message": "You have exceeded a secondary rate limit."}, 403), 60),
    ]:
        fake.misbehave(Fault(answer=answer))
        with pytest.raises(Retryable) as error:
            client.repository(SHOP)
        assert error.value.retry_after == pytest.approx(wait, rel=0.1)
