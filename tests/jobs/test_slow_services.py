"""Calls hang until the test lets them go, so nothing here depends on speed."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from integrations.calls import call_to
from integrations.errors import Retryable
from routing import jobs
from routing.conversations import inbox
from routing.jobs import Queue, effects, runner, slow_services, sweep
from routing.jobs.kinds import KINDS, THREADS, JobKind
from routing.models import Job, Mode, Reply, Workspace
from tests.support.relay import wait_for

pytestmark = pytest.mark.django_db(transaction=True)
HALF = THREADS[Queue.DECIDE] // 2


class Services:
    def __init__(self, pool):
        self.pool, self.recovered = pool, threading.Event()
        self.started, self.finished = [], []

    def call(self, job):
        with call_to(job.arguments["service"]):
            self.started.append(job.pk)
            if job.arguments["hangs"]:
                self.recovered.wait()
        self.finished.append(job.pk)

    def ask(self, workspace, service, *, hangs=True, **options):
        """Queue a job and run it until it hangs or ends. True if its call was made."""
        arguments = {"service": service, "hangs": hangs}
        key = str(Job.objects.count())
        jobs.enqueue("call", workspace_id=workspace.pk, key=key, arguments=arguments, **options)
        job = Job.objects.get(key=key)
        running = self.pool.submit(self._run, job)
        wait_for(lambda: running.done() or (hangs and job.pk in self.started))
        return job.pk in self.started

    def recover(self):
        self.recovered.set()
        self.pool.shutdown()

    def _run(self, job):
        runner.run(job.pk)
        connection.close()


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr(slow_services, "limiter", slow_services.Limiter())
    monkeypatch.setattr(slow_services, "DELAYED_AFTER_SECONDS", 0)
    services = Services(ThreadPoolExecutor(THREADS[Queue.DECIDE]))
    monkeypatch.setitem(KINDS, "call", JobKind(services.call, Queue.DECIDE, attempts=1))
    yield services
    services.recover()


@pytest.fixture
def message(chat, ana):
    return inbox.store(chat.thread, external_id="1", author=ana, text="show it", addressed=True)


def test_a_hanging_service_holds_half_the_threads_and_nothing_is_lost(services, workspace, worker):
    made = [services.ask(workspace, "Linear") for _ in range(24)]
    assert made == [True] * HALF + [False] * (24 - HALF)
    assert services.ask(workspace, "Slack", hangs=False)
    assert services.ask(Workspace.objects.create(slug="other"), "Linear", hangs=False)

    services.recover()
    worker.drain()  # No time passes: the parked jobs were resumed.
    assert sorted(services.finished) == sorted(Job.objects.values_list("pk", flat=True))


def test_several_hanging_services_together_leave_a_thread_free(services, workspace):
    for service in ("Linear", "ClickUp", "Claude", "GitHub"):
        for _ in range(HALF + 1):
            services.ask(workspace, service)
    assert len(services.started) == THREADS[Queue.DECIDE] - 1
    assert services.ask(workspace, "Slack", hangs=False)


def test_a_write_that_had_no_room_is_sent_once_later(services, workspace, chat, worker):
    decision, sent = chat.say("help"), []

    def send(key):
        with call_to("Linear"):
            sent.append(key)
        return {}

    for _ in range(HALF):
        services.ask(workspace, "Linear")
    KINDS["call"] = JobKind(
        lambda job: effects.perform(decision, "write", summary="", send=send), Queue.DECIDE
    )
    services.ask(workspace, "Linear")
    assert (sent, decision.effects.get().state) == ([], "pending")
    services.recover()
    worker.drain()
    assert (len(sent), decision.effects.get().state) == (1, "done")


@pytest.mark.parametrize("ahead", [0, HALF])
def test_whoever_waits_is_told_once(services, workspace, message, ahead):
    for _ in range(ahead):
        services.ask(workspace, "Linear")
    for _ in range(2):
        services.ask(workspace, "Linear", message=message)
        sweep.report_delays()
    assert [reply.text for reply in message.replies.all()] == [
        "I'm waiting for Linear to answer. There is no need to ask again."
    ]


def test_whoever_waits_for_a_retry_is_told(services, workspace, message, worker):
    def refused(job):
        with call_to("Linear"):
            pass
        raise Retryable("Linear answered with error 503.")

    KINDS["call"] = JobKind(refused, Queue.DECIDE)
    services.ask(workspace, "Linear", message=message)
    sweep.report_delays()
    assert "waiting for Linear" in message.replies.get().text


@pytest.mark.parametrize("case", ["answered", "not addressed", "outsider", "watching"])
def test_nobody_else_is_told(services, workspace, message, case):
    message.addressed, message.outsider = case != "not addressed", case == "outsider"
    message.save()
    workspace.mode = Mode.WATCH if case == "watching" else Mode.LIVE
    workspace.save()
    services.ask(workspace, "Linear", message=message, hangs=case != "answered")
    sweep.report_delays()
    assert not Reply.objects.exists()
