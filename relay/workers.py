"""A Celery task for each kind of job, and the loops that run beside a process's worker."""

import gc
import os
import socket
import threading
from collections.abc import Callable, Container
from importlib import import_module
from time import monotonic, sleep
from typing import Any

from celery import signals
from kombu import Queue as BrokerQueue

from relay.celery import app
from relay.dispatcher import Dispatcher, celery_name, run_safely
from relay.tasks import KINDS, PERIODIC_TASKS
from routing import understand
from routing.handlers.tickets import similarity
from routing.jobs import Queue, runner, sweep, waking
from routing.jobs.kinds import THREADS
from routing.jobs.queue import LEASE
from routing.models import Connection, Service
from routing.pipeline.slack import catch_up

SWEEP_SECONDS = 0.5
RENEW_SECONDS = LEASE.total_seconds() / 5
GRACE_SECONDS = 20


dispatcher = Dispatcher()


def _define_task(kind: str, queue: Queue) -> None:
    @app.task(name=celery_name(kind), queue=celery_name(queue))
    def run(job_id: int) -> None:
        dispatcher.work(job_id, queue)


for _name, _kind in KINDS.items():
    _define_task(_name, _kind.queue)
app.conf.update(
    task_queues=[BrokerQueue(name, routing_key=name) for name in map(celery_name, Queue)],
    task_default_queue=celery_name(Queue.WORK),
    worker_concurrency=sum(THREADS.values()) + 1,  # One spare, to decline tasks when full.
)


def start() -> None:
    """Run a Celery worker in threads of this process."""
    app.set_default()  # The thread pool looks tasks up in the default app.
    controller = app.WorkController(
        hostname=f"relay-{os.getpid()}@{socket.gethostname()}",
        use_eventloop=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    _start_loops(app.amqp.queues)
    _in_thread(controller.start)


@signals.celeryd_after_setup.connect
def _start_beside_celery(**unused: Any) -> None:
    """`celery -A relay worker` has started, perhaps for only some of the queues."""
    _start_loops(app.amqp.queues.consume_from)


@signals.worker_shutting_down.connect
def _stop_with_celery(**unused: Any) -> None:
    runner.stopping.set()


def start_waking() -> None:
    waking.listener = dispatcher.wake
    _in_thread(dispatcher.send_forever)


def stop_and_exit() -> None:
    """Take no new job, let running ones finish for a while, and hand back the rest."""
    runner.stopping.set()
    deadline = monotonic() + GRACE_SECONDS
    while runner.leases and monotonic() < deadline:
        sleep(0.05)
    run_safely(sweep.hand_back)
    os._exit(0)  # A normal exit would wait for the threads of the jobs just handed back.


def _start_loops(broker_queues: Container[str]) -> None:
    _warm_up()
    run_safely(catch_up.started)
    dispatcher.queues = [queue for queue in Queue if celery_name(queue) in broker_queues]
    start_waking()
    for loop in (_keep_leases, _keep_sweeping, _run_periodic_tasks):
        _in_thread(loop)


def _warm_up() -> None:
    understand.warm_up()
    similarity.warm_up()
    if Connection.objects.filter(service=Service.CLAUDE).exists():
        import_module("anthropic")  # A slow import, which would later delay acknowledgements.
    gc.freeze()  # Else each full collection pauses every thread to walk over all that is loaded.


def _keep_leases() -> None:
    renewals_in_a_row = 0
    while True:
        renewals_in_a_row = renewals_in_a_row + 1 if run_safely(sweep.renew_leases) else 0
        run_safely(sweep.correct_for_clock)
        # After an outage of the database, live workers first get a chance to renew theirs.
        if renewals_in_a_row > 2 and not run_safely(sweep.reclaim_stranded):
            renewals_in_a_row = 0
        sleep(RENEW_SECONDS)


def _keep_sweeping() -> None:
    while not runner.stopping.wait(SWEEP_SECONDS):
        run_safely(dispatcher.sweep)
        run_safely(sweep.report_delays)


def _run_periodic_tasks() -> None:
    due = dict.fromkeys(PERIODIC_TASKS, 0.0)
    while not runner.stopping.wait(5):
        for periodic_task, every in PERIODIC_TASKS.items():
            if due[periodic_task] <= monotonic():
                due[periodic_task] = monotonic() + every.total_seconds()
                run_safely(periodic_task)


def _in_thread(target: Callable[[], object]) -> None:
    threading.Thread(target=target, daemon=True).start()
