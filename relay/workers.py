"""A process's Celery workers, and the sweep that runs beside them."""

import logging
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from queue import SimpleQueue
from time import monotonic, sleep

from celery import shared_task
from django.db import connection

from integrations.errors import ServiceError
from relay.celery import make_app
from relay.tasks import PERIODIC_TASKS
from routing import understand
from routing.jobs import Queue, runner, sweep, waking
from routing.jobs.queue import LEASE
from routing.models import Connection, Service

logger = logging.getLogger(__name__)

TASK = "relay.work"
THREADS = {Queue.DECIDE: 8, Queue.DELIVER: 4, Queue.ANSWER: 4, Queue.WORK: 4, Queue.RUN: 8}
SWEEP_SECONDS = 0.5
RENEW_SECONDS = LEASE.total_seconds() / 5
GRACE_SECONDS = 20
FIRST_START = "Downloading and training the built-in model. This takes about a minute, once."

_draining: dict[str, set[int]] = {queue: set() for queue in Queue}  # Thread ids.


def start() -> None:
    slow = threading.Timer(5, print, [FIRST_START], {"flush": True})
    slow.start()
    try:
        understand.warm_up()
    except ServiceError as error:  # Each message tries again, and says so if it fails.
        print(error, file=sys.stderr)
    finally:
        slow.cancel()
    if Connection.objects.filter(service=Service.CLAUDE).exists():
        import_module("anthropic")  # It takes a second, in which acknowledgements would lag.
    # One controller for each queue: on a shared one, quick jobs wait behind slow ones.
    for queue, threads in THREADS.items():
        app = make_app()  # An app has one choice of queues, for all its controllers.
        app.set_default()  # The thread pool looks tasks up in the default app.
        controller = app.WorkController(
            hostname=f"{queue}@relay",
            queues=[f"relay.{queue}"],
            pool_cls="threads",
            concurrency=threads,
            use_eventloop=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        _in_thread(controller.start)
    start_waking()
    for loop in (_keep_leases, _keep_waking, _run_periodic_tasks):
        _in_thread(loop)


def start_waking() -> None:
    outbox = waking.outbox = SimpleQueue()
    _in_thread(lambda: _send_wake_ups(outbox))


@shared_task(name=TASK)
def work(queue: str) -> None:
    _draining[queue].add(threading.get_ident())
    _surviving(lambda: _drain(queue))
    _draining[queue].discard(threading.get_ident())
    if queue not in (Queue.DECIDE, Queue.DELIVER):
        connection.close()  # PostgreSQL has few to give, and slow work can afford a new one.


def stop_and_exit() -> None:
    """Take no new job, let running ones finish for a while, and hand back the rest."""
    runner.stopping.set()
    deadline = monotonic() + GRACE_SECONDS
    while runner.leases and monotonic() < deadline:
        sleep(0.05)
    _surviving(sweep.hand_back)
    os._exit(0)  # A normal exit would wait for the threads of the jobs just handed back.


def _drain(queue: str) -> None:
    while runner.run_next(queue):
        pass


def _send_wake_ups(outbox: SimpleQueue[str]) -> None:
    app = make_app()
    while True:
        wanted = Counter([outbox.get()])
        while not outbox.empty():
            wanted[outbox.get()] += 1
        try:
            for queue, count in wanted.items():
                # A worker that is already at it looks for more when it has finished.
                idle = THREADS[Queue(queue)] - len(_draining[queue])
                for _ in range(min(count, idle)):
                    app.send_task(TASK, args=[str(queue)], queue=f"relay.{queue}")
        except Exception:
            logger.exception("broker.unreachable")
            sleep(1)


def _keep_leases() -> None:
    rounds_in_touch = 0
    while True:
        rounds_in_touch = rounds_in_touch + 1 if _surviving(sweep.renew_leases) else 0
        # After an outage of the database, live workers first get a chance to renew theirs.
        if rounds_in_touch > 2 and not _surviving(sweep.reclaim_stranded):
            rounds_in_touch = 0
        sleep(RENEW_SECONDS)


def _keep_waking() -> None:
    def wake_all() -> None:
        for queue, threads in THREADS.items():
            sweep.wake_for_ready(queue, limit=threads)

    while not runner.stopping.wait(SWEEP_SECONDS):
        _surviving(wake_all)


def _run_periodic_tasks() -> None:
    due = dict.fromkeys(PERIODIC_TASKS, 0.0)
    while not runner.stopping.wait(5):
        for periodic_task, every in PERIODIC_TASKS.items():
            if due[periodic_task] <= monotonic():
                due[periodic_task] = monotonic() + every.total_seconds()
                _surviving(periodic_task)


def _surviving(step: Callable[[], None]) -> bool:
    """Run one step of a loop that must outlive any failure. True if it worked."""
    try:
        step()
    except Exception:
        logger.exception("worker.step_failed")
        connection.close()
        return False
    return True


def _in_thread(target: Callable[[], object]) -> None:
    threading.Thread(target=target, daemon=True).start()
