"""The log and the threshold preview on 1,000,000 decisions.

Each figure is the median time of a whole signed-in request, from middleware to rendered HTML, in
this process. It uses SQLite in a throw-away folder, or the empty database that --database names.
"""

import argparse
import os
import tempfile
from statistics import median
from time import perf_counter
from typing import Any
from urllib.parse import urlencode

import django

PAGE_GOAL_MS, PREVIEW_GOAL_MS = 100, 200

Query = dict[str, object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=1_000_000)
    parser.add_argument("--database", default="", metavar="URL")
    parser.add_argument("--home", help="keep the data in this folder, and use it again next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="relay-bench-") as scratch:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="relay.settings",
            RELAY_HOME=options.home or scratch,
            RELAY_URL="",
            DATABASE_URL=options.database,
        )
        django.setup()
        report(*set_up(options.decisions))


def set_up(count: int) -> tuple[Any, Any]:
    from django.test import Client

    from benchmarks import console_data
    from relay.ops.database import prepare
    from routing.models import User, Workspace

    prepare()
    if Workspace.objects.exclude(slug="busy").exists():
        raise SystemExit("That database is in use. Give an empty one.")
    workspace = Workspace.objects.first() or console_data.build(count)
    user, _ = User.objects.get_or_create(username="bench", is_superuser=True)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return workspace, client


def cases(workspace: Any) -> list[tuple[str, Query]]:
    """Each one's name and query. "Rare" is five of the oldest rows."""
    count = workspace.decisions.count()
    deep = workspace.decisions.get(pk=count // 10)
    day = deep.created_at.date()
    person = dict(workspace.people.values_list("name", "pk"))
    channel = dict(workspace.channels.values_list("name", "pk"))
    ticket = workspace.decisions.filter(pk__gt=deep.pk, ticket__gt="").order_by("pk")[0].ticket
    said = workspace.decisions.filter(message__text__startswith="close").order_by("pk")[0].ticket

    def equal(name: str, value: object, note: str = "") -> tuple[str, Query]:
        return f"{name}: {note or value}", {name: value}

    def confidence(low: float, high: float) -> tuple[str, Query]:
        return f"confidence: {low} to {high}", {"min_confidence": low, "max_confidence": high}

    return [
        ("first page", {}),
        ("page 90% down", {"before": deep.pk}),
        equal("route", "pm_write"),
        equal("intent", "code_task"),
        equal("rule", 2),
        equal("guard", "bulk"),
        equal("guard", "not_allowed", "no match"),
        equal("outcome", "refuse"),
        equal("person", person["Person 07"], "common"),
        equal("person", person["Rare"], "rare"),
        equal("approver", person["Person 01"], "common"),
        equal("approver", person["Rare"], "rare"),
        equal("channel", channel["#team-3"], "common"),
        equal("channel", channel["#rare"], "rare"),
        equal("ticket", ticket, "common"),
        equal("ticket", "OLD-1", "rare"),
        equal("action", "ship"),
        equal("action", "rare"),
        equal("model", "built-in"),
        equal("model", "rare"),
        confidence(0.4, 0.6),
        confidence(0, 0.25),
        confidence(0, 0.002),
        ("date: one old day", {"since": day, "until": day}),
        ("route and ticket", {"route": "pm_do", "ticket": ticket}),
        ("route and rare person", {"route": "ignore", "person": person["Rare"]}),
        *(equal("q", words) for words in ("the", "flaky checkout", said, "zeppelin", "unheard")),
    ]


def report(workspace: Any, client: Any) -> None:
    from django.db import connection

    def timed(path: str, query: Query, repeats: int = 9, **headers: str) -> float:
        times = []
        for _ in range(repeats):
            started = perf_counter()
            response = client.get(f"{path}?{urlencode(query)}", headers=headers)
            times.append((perf_counter() - started) * 1000)
            if response.status_code != 200 or b"callout bad" in response.content:
                raise SystemExit(f"{path} refused {query}.")
        return median(times)

    def verdict(met: bool) -> str:
        return "met" if met else "MISSED"

    print(f"{workspace.decisions.count():,} decisions on {connection.display_name}. Times in ms.\n")
    print("| Page | Time | Goal |\n|---|--:|---|")
    for name, query in cases(workspace):
        time = timed("/w/busy/log/", query)
        print(f"| {name} | {time:.1f} | {verdict(time < PAGE_GOAL_MS)} |", flush=True)
    replayed = min(100_000, workspace.decisions.count() * 90 // 300)
    for threshold in (0.3, 0.6, 0.61, 0.9):
        query = {"threshold": threshold, "days": 90}
        time = timed("/w/busy/settings/workflow/", query, HX_Request="true")
        met = verdict(time < PREVIEW_GOAL_MS)
        print(f"| preview of {threshold} over {replayed:,} | {time:.0f} | {met} |")
    print(f"| a decision | {timed('/w/busy/log/1000/', {}):.0f} | |")
    print(f"| overview, 30 days | {timed('/w/busy/overview/', {}, 3):.0f} | |")


if __name__ == "__main__":
    main()
