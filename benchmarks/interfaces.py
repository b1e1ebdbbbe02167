"""Every page, command and route, through real processes, at a usual size and at ten times that."""

import json
import re
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter

import httpx2

from benchmarks.pipeline.rig import Rig, connected
from tests.support.relay import CHECKOUT, Relay

PASSWORD = "correct horse"
FILL = """
from benchmarks import console_data
from routing.workspaces import sample
from routing.models.tickets import SampleStore

console_data.build(10_000 * {scale})
Workspace.objects.update(slug="sample", retention_days=400)
workspace = sample.create()
waiting = list(Approval.objects.order_by("-pk").values_list("pk", flat=True)[: 20 * {scale}])
Approval.objects.filter(pk__in=waiting).update(
    state="pending", approved_by=None, decided_by=None, decided_at=None,
    expires_at="2100-01-01 00:00Z"
)
for number in range(50 * {scale}):
    workspace.people.create(name=f"Colleague {{number}}")
    workspace.channels.create(source="slack", external_id=f"CX{{number}}", name=f"#c{{number}}")
store = SampleStore(workspace.pk)
first = store.find("ENG-1")
for number in range(200 * {scale}):
    store.add(f"x{{number}}", lambda n: first.model_copy(
        update=dict(ticket=first.ticket.replace(id=f"x{{number}}", key=f"ENG-{{n}}"))
    ))
User.objects.create_superuser("root", password={password!r})
"""
ROUTES = {
    "clarify": "fix the login timeout",
    "answer, from code": "where is the session timeout set in api?",
    "answer, from history": "what changed this week?",
    "plan": "add rate limiting to the login endpoint in api",
    "run_action, to its start": "run check",
    "pm_read, list": "list the open bugs",
    "pm_read, search": "search tickets for checkout",
    "pm_do": "comment on ENG-2: still happens",
    "pm_write": "delete ENG-3",
}


def measure(scale: int) -> dict[str, float]:
    def fill(relay: Relay) -> None:
        relay.python(FILL.format(scale=scale, password=PASSWORD))

    with connected(fill, PYTHONPATH=str(CHECKOUT)) as rig:
        rig.relay.serve()
        rig.slack.hook = f"{rig.relay.url}/hooks/sample/slack"
        return _pages(rig.relay) | _routes(rig, scale) | _commands(rig.relay, scale)


def _pages(relay: Relay) -> dict[str, float]:
    """One page of each kind that links lead to."""
    with httpx2.Client(base_url=relay.url, follow_redirects=True, timeout=60) as browser:
        token = browser.get("/login/").cookies["csrftoken"]
        form = {"username": "root", "password": PASSWORD, "csrfmiddlewaretoken": token}
        browser.post("/login/", data=form)
        waiting, seconds = ["/w/sample/try/", "/healthz"], {}
        for path in waiting:
            name = "page " + re.sub(r"\d+", "N", path.removeprefix("/w/sample"))
            if name not in seconds:
                page = browser.get(path).raise_for_status()
                waiting += re.findall(r'href="(/w/[^"#?]*)', page.text)
                seconds[name] = _median_seconds(partial(browser.get, path), rounds=3)
        return dict(sorted(seconds.items()))


def _routes(rig: Rig, scale: int) -> dict[str, float]:
    def ask(text: str) -> float:
        opening = rig.slack.write("Checkout has been slow since this morning.")
        for number in range(5 * scale):
            rig.slack.write(f"I see it too, on {number} of my tries.", thread=opening)
        post = rig.slack.say(f"@Relay {text}", thread=opening, user=next(rig.authors))
        return float(rig.slack.wait_for_reply(post).ts) - float(post.ts)

    return {f"route {name}": median(ask(text) for _ in range(5)) for name, text in ROUTES.items()}


def _commands(relay: Relay, scale: int) -> dict[str, float]:
    texts = [{"text": f"@Relay {text}"} for text in ROUTES.values()] * 10 * scale
    lines = "".join(f"{json.dumps(text)}\n" for text in texts)
    backup, fresh = str(relay.home / "backup.zip"), Relay(relay.home / "restored")
    commands = {
        "sample": partial(relay.run, "sample"),
        "connect": partial(relay.run, "connect", "slack", "--workspace=sample"),
        "route": partial(relay.run, "route", "--workspace=sample", input=lines),
        "log": partial(relay.run, "log", "--workspace=sample"),
        "doctor": partial(relay.run, "doctor"),
        "backup": partial(relay.run, "backup", backup),
        "restore": partial(fresh.run, "restore", backup),
    }
    return {f"relay {name}": _median_seconds(run, rounds=1) for name, run in commands.items()}


def _median_seconds(work: Callable[[], object], *, rounds: int) -> float:
    seconds = []
    for _ in range(rounds):
        start = perf_counter()
        work()
        seconds.append(perf_counter() - start)
    return median(seconds)


if __name__ == "__main__":
    usual, large = measure(1), measure(10)
    print(f"{'':45}{'usual':>10}{'ten times':>13}")
    for name in [name for name in usual if name in large]:
        print(f"{name:45}{usual[name] * 1000:7,.0f} ms{large[name] * 1000:10,.0f} ms")
