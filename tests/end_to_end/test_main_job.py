"""Signed events go to a real `relay serve`, and the right replies reach Slack, on every route."""

import json
import re

import httpx2
import pytest

from tests.fakes.claude import FakeClaude
from tests.fakes.slack import BEN, FakeSlack
from tests.support.relay import Relay, wait_for

# What is asked, the route that it takes, and words of the reply.
REQUESTS = [
    ("thanks, that helped a lot!", "ignore", None),
    ("fix the login timeout", "clarify", "Which repo"),
    ("what changed in api this week?", "answer", "health check"),
    ("add rate limiting to the login endpoint in api", "plan", "Waiting for an approver"),
    ("run check", "run_action", "succeeded"),
    ("show ENG-1", "pm_read", "ENG-1"),
    ("close ENG-4", "pm_do", "In Progress → Done"),
    ("delete ENG-3", "pm_write", "Waiting for an approver"),
    # The built-in model is unsure what the day is for, and Claude is not.
    ("ENG-5 shipped on friday, close ENG-5", "pm_do", "ENG-5"),
]
READINGS = {
    "thanks": {"kind": "chit_chat"},
    "fix": {"kind": "code_task"},
    "what": {"kind": "question", "topic": "history", "repo": "api"},
    "add": {"kind": "code_task", "repo": "api"},
    "ENG-5": {
        "kind": "change",
        "quote": "close ENG-5",
        "tickets": ["ENG-5"],
        "changes": [{"field": "status", "mode": "set", "value": "closed"}],
    },
}
PLAN = {
    "obstacle": "",
    "title": "Limit logins",
    "goal": "Slow down guessing.",
    "steps": ["Count failures."],
    "files": ["shop/auth.py"],
    "risks": [],
    "checks": "The repo's check.",
}


def as_claude(asked):
    if asked.shape == "Reading":
        first_word = re.search(r"@Relay ([\w-]+)", json.loads(asked.prompt)["message"])[1]
        return {"to_relay": 1.0, "requests": [{"confidence": 0.95, **READINGS[first_word]}]}
    return PLAN if asked.shape == "Plan" else {"text": "A health check was added."}


@pytest.mark.parametrize("with_claude", [False, True])
def test_every_route_answers_in_slack(tmp_path, with_claude):
    with (
        FakeSlack(rate_limits=False) as slack,
        FakeClaude() as claude,
        Relay(tmp_path, **slack.env, ANTHROPIC_BASE_URL=claude.url) as relay,
    ):
        relay.run("sample")
        relay.run("connect", "slack", "--workspace", "sample")
        if with_claude:
            claude.respond = as_claude
            relay.run(
                "connect", "claude", "--workspace", "sample", ANTHROPIC_API_KEY=claude.api_key
            )
        relay.serve()
        slack.hook = f"{relay.url}/hooks/sample/slack"

        asked = {}
        for text, route, words in REQUESTS:
            asked[route] = slack.say(f"@Relay {text}")
            if words:
                slack.wait_for_reply(asked[route], words)
        log = {line["text"].removeprefix("@Relay "): line for line in relay.log()}
        assert {text: line["route"] for text, line in log.items()} == {
            text: route for text, route, _ in REQUESTS
        }
        assert slack.replies(asked["ignore"]) == []
        reader = "claude-haiku-5-5" if with_claude else "built-in"
        assert log[REQUESTS[2][0]]["model"] == reader
        assert log[REQUESTS[-1][0]]["outcome"] == ("act" if with_claude else "confirm")

        answer = slack.say("api", thread=asked["clarify"])
        slack.wait_for_reply(answer, "Waiting for an approver")

        slack.wait_for_reply(slack.say("@Relay help", user=BEN))
        relay.python("Person.objects.filter(name='Ben').update(is_approver=True)")
        slack.click(slack.replies(asked["pm_write"])[0], "Approve", user=BEN)
        wait_for(lambda: len(slack.replies(asked["pm_write"])) == 2)
        assert "deleted" in slack.replies(asked["pm_write"])[1].text.lower()
        assert slack.bot_token not in relay.output
        assert "login timeout" not in relay.output


def test_every_page_is_served_with_its_static_files(tmp_path):
    with Relay(tmp_path) as relay, httpx2.Client(base_url=relay.url) as browser:
        relay.run("sample")
        secrets = {"DJANGO_SUPERUSER_PASSWORD": "correct horse"}
        relay.run("createsuperuser", "--noinput", "--username=root", "--email=a@b.test", **secrets)
        relay.serve()
        token = browser.get("/login/").cookies["csrftoken"]
        form = {"username": "root", "password": "correct horse", "csrfmiddlewaretoken": token}
        assert browser.post("/login/", data=form).status_code == 302

        waiting, seen = {"/w/sample/try/", "/admin/"}, set()
        while waiting:
            seen.add(path := waiting.pop())
            page = browser.get(path, follow_redirects=True)
            assert page.status_code == 200, path
            links = re.findall(r'(?:href|src)="(/(?:w|static)/[^"#?]*)', page.text)
            waiting |= set(links) - seen
        assert {"/w/sample/log/", "/w/sample/settings/workflow/"} <= seen
        assert any(path.endswith(".css") for path in seen)
