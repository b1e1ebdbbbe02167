"""Reads and writes on a sample tracker that has grown large, in one process on SQLite.

Run: python -m benchmarks.sample_tracker [--tickets 5000]
"""

import os
import time
from argparse import ArgumentParser
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import django
from django.core.management import call_command

from integrations.sample import SampleTracker
from integrations.tracker import MAX_COUNTED, OPEN, Draft, Priority, Query

RUNS = 11


def grown(size: int) -> SampleTracker:
    from routing.models import Workspace
    from routing.models.tickets import SampleStore

    store = SampleStore(Workspace.objects.create(slug="large", name="Large").pk)
    store.fill()
    starting = [record for record in store.records() if record.ticket.team.key == "ENG"]
    with store.lock():
        for number in range(len(starting) + 1, size + 1):
            record = starting[number % len(starting)]
            store.save(record.with_fields(id=f"copy-{number}", key=f"ENG-{number}"))
    return SampleTracker(store)


def measure(tracker: SampleTracker) -> None:
    ticket = tracker.get("ENG-4")
    bugs = Query().where("stage", *OPEN).where("labels", "bug")
    work: dict[str, Callable[[], object]] = {
        "list 25 open bugs": lambda: tracker.select(bugs, limit=25),
        "count open bugs": lambda: tracker.select(bugs, limit=MAX_COUNTED),
        "search with no hit": lambda: tracker.search("kettle", limit=25),
        "find by loose words": lambda: tracker.candidates("orders timing out", limit=10),
        "show one": lambda: tracker.get("ENG-5"),
        "change one": lambda: tracker.update(ticket, ticket.replace(priority=Priority.LOW)),
        "create one": lambda: tracker.create(Draft(team=ticket.team, title="A"), key=str(uuid4())),
    }
    for name, run in work.items():
        times = []
        for _ in range(RUNS):
            start = time.perf_counter()
            run()
            times.append((time.perf_counter() - start) * 1000)
        print(f"{name}: first {times[0]:.0f} ms, median {median(times):.0f} ms")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=5000)
    size = parser.parse_args().tickets
    with TemporaryDirectory() as home:
        os.environ.update(RELAY_HOME=home, DATABASE_URL="", DJANGO_SETTINGS_MODULE="relay.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        measure(grown(size))


if __name__ == "__main__":
    main()
