import pytest

TASK = {"intent": "code_task"}


@pytest.mark.parametrize(
    ("text", "repo"),
    [
        ("fix the API timeout", "api"),
        ("fix the timeout in api-gateway", "api-gateway"),
        ("fix the api gateway timeout", "api-gateway"),
        ("fix the storefront's footer", "web"),
        ("fix https://example.com/acme/web/pull/3", "web"),
    ],
)
def test_a_repo_is_matched_by_its_name_or_alias(chat, repos, planned, text, repo):
    repos("api", "api-gateway")
    repos("web", aliases=["Storefront"])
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


def test_an_unknown_name_is_no_match_even_with_one_repo(chat, repos):
    repos("api")
    assert chat.say("fix billing", understood=TASK | {"repo": "billing"}).route == "clarify"


def test_with_no_repo_relay_says_how_to_add_one(chat):
    assert chat.say("fix login", understood=TASK).route == "clarify"
    assert "Settings → Repos" in chat.replies[0]
