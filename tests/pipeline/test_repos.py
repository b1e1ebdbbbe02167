import pytest

TASK = {"intent": "code_task"}


@pytest.mark.parametrize(
    ("text", "repo"),
    [
        ("fix the API timeout", "api"),
        ("fix the timeout in api-gateway", "api-gateway"),
        ("fix the api gateway timeout", "api-gateway"),
        ("fix the storefront's footer", "web"),
        ("fix https://github.com/acme/shop/pull/3", "web"),
        ("fix the broken web footer", "web"),
    ],
)
def test_a_repo_is_matched_by_its_name_or_alias(chat, repos, planned, text, repo):
    repos("api", "api-gateway")
    repos("web", aliases=["Storefront"], github="acme/shop")
    assert chat.say(text, understood=TASK).repo == repo


def test_a_name_that_fits_two_gets_a_question_with_all_on_offer(chat, repos):
    repos("admin", "api", "api-gateway")
    assert chat.say("fix the gateway api timeout", understood=TASK).route == "clarify"
    assert chat.labels == ["api-gateway", "api", "admin"]


def test_then_comes_the_threads_repo_then_the_channels(chat, repos, planned):
    api, _ = repos("api", "web")
    chat.thread.channel.default_repo = api
    chat.thread.channel.save()
    for text in ("fix login", "fix the web footer", "fix the header too"):
        chat.say(text, understood=TASK)
    assert [repo for repo, _ in planned] == ["api", "web", "web"]


@pytest.fixture
def in_webs_channel(chat, repos, planned):
    repos("api", github="acme/api")
    [chat.thread.channel.default_repo] = repos("web", github="acme/web")
    chat.thread.channel.save()


@pytest.mark.parametrize(
    ("text", "repo"),
    [
        ("fix the typo in src/api/cart.ts", "web"),
        ("fix the typo in api/cart.ts and api.ts", "web"),
        ("in web: how is the payments API called?", "web"),
        ("retry calls to the payments api", "web"),
        ("cache what we get from Stripe's API", "web"),
        ("stop calling api.example.com and https://example.com/api", "web"),
        ("fix this ```api: connection refused```", "web"),
        ("log the web client's version in the api repo", "api"),
        ("fix the api timeout", "api"),
        ("fix https://github.com/ACME/api/pull/3", "api"),
        ("port https://github.com/acme/api/pull/3 in web", "web"),
        ("fix https://github.com/otherco/api/pull/3", ""),
        ("fix https://github.com/acme/api-docs", ""),
    ],
)
def test_a_word_in_a_path_a_host_or_another_name_is_no_repo(chat, in_webs_channel, text, repo):
    decision = chat.say(text, understood=TASK)
    assert (decision.repo, decision.route) == (repo, "plan" if repo else "clarify")


def test_a_link_in_the_thread_comes_before_the_channels_repo(chat, in_webs_channel):
    alert = "CI failed: https://github.com/acme/api/actions/runs/7"
    chat.say(alert, addressed=False, understood={"intent": "ignore"})
    assert chat.say("fix this", understood=TASK).repo == "api"


def test_an_unknown_name_is_no_match_even_with_one_repo(chat, repos):
    repos("api")
    assert chat.say("fix billing", understood=TASK | {"repo": "billing"}).route == "clarify"


def test_with_no_repo_relay_says_how_to_add_one(chat):
    assert chat.say("fix login", understood=TASK).route == "clarify"
    assert "Settings → Repos" in chat.replies[0]
