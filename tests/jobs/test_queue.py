from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from integrations.errors import Permanent, Retryable
from routing import jobs
from routing.jobs import Queue, runner, sweep
from routing.jobs.queue import claim
from routing.models import Job
from tests.support.worker import Crash, run_next


def failing(*errors, then=lambda: None):
    left = list(errors)

    def run(job):
        if left:
            raise left.pop(0)
        then()

    return run


def test_a_job_is_undone_with_its_callers_transaction(enqueue):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        enqueue(failing())
        raise ZeroDivisionError
    assert not Job.objects.exists()


def test_a_waiting_job_holds_up_its_own_key_and_no_other(enqueue, worker):
    done = []
    enqueue(failing(Retryable("Busy."), then=lambda: done.append("a1")), key="a")
    enqueue(lambda job: done.append("a2"), key="a")
    enqueue(lambda job: done.append("b1"), key="b")
    worker.drain()
    assert done == ["b1"]
    worker.drain(wait=2)
    assert done == ["b1", "a1", "a2"]


def test_a_rate_limit_is_waited_out_and_uses_no_attempt(enqueue, worker):
    done = []
    limited = [Retryable("Slow down.", retry_after=60)] * 5
    enqueue(failing(*limited, then=lambda: done.append(1)), attempts=1)
    worker.drain(wait=59)
    assert Job.objects.get().state == "waiting"
    for _ in limited:
        worker.drain(wait=61)
    assert done == [1]


@pytest.mark.parametrize("error", [Retryable("Down."), Permanent("No."), KeyError("x"), Crash()])
def test_a_job_that_always_fails_is_marked_and_blocks_nothing(enqueue, worker, workspace, error):
    worker.bugs_expected, done = True, []
    enqueue(failing(*[error] * 9), key="a")
    enqueue(lambda job: done.append(1), key="a")
    worker.drain(wait=2000)
    assert done == [1]
    assert Job.objects.filter(state="failed").count() == 1
    assert "stopped trying" in workspace.notices.get().text


def test_a_failed_job_can_be_retried_once(enqueue, worker, chen):
    done = []
    enqueue(failing(Permanent("No."), then=lambda: done.append(1)))
    worker.drain()
    job = Job.objects.get(state="failed")
    assert [jobs.retry(job, actor=chen), jobs.retry(job, actor=chen)] == [True, False]
    worker.drain()
    assert done == [1]


def test_a_stranded_job_resumes_within_thirty_seconds(enqueue, worker):
    done = []
    enqueue(failing(Crash(), then=lambda: done.append(1)))
    worker.drain(wait=5)
    assert done == []
    worker.drain(wait=20)
    assert done == [1]


def test_a_renewed_lease_is_not_reclaimed(enqueue, worker):
    states = []

    def slow(job):
        worker.pass_time(minutes=5)
        sweep.renew_leases()
        sweep.reclaim_stranded()
        states.append(Job.objects.get().state)

    enqueue(slow)
    worker.drain()
    assert states == ["running"]


def test_a_worker_that_lost_its_lease_cannot_finish_the_job(enqueue, worker):
    def overtaken(job):
        worker.pass_time(minutes=5)
        sweep.reclaim_stranded()
        worker.pass_time(minutes=5)
        assert claim(job.pk).lease != job.lease

    enqueue(overtaken)
    run_next(Queue.WORK)
    assert Job.objects.get().state == "running"


def test_a_finished_job_keeps_no_arguments(enqueue, worker):
    enqueue(failing(), arguments={"text": "private"})
    worker.drain()
    assert Job.objects.get().arguments == {}


@pytest.mark.django_db(transaction=True)
def test_racing_workers_run_each_job_once_and_each_key_in_order(enqueue):
    done = {key: [] for key in "abcde"}

    def note(job):
        done[job.key].append(job.subject)

    for number in range(20):
        for key in done:
            enqueue(note, key=key, subject=number)

    def drain(_):
        while Job.objects.exclude(state="done").exists():
            run_next(Queue.WORK)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(drain, range(4)))
    assert done == {key: list(range(20)) for key in done}


def test_work_that_is_handed_back_resumes_without_waiting_for_its_lease(enqueue, worker):
    done = []

    def outlasts_the_grace_period(job):
        if job.attempts == 1:
            sweep.hand_back()
            raise Crash
        done.append(1)

    enqueue(outlasts_the_grace_period)
    worker.drain(wait=3)
    assert done == [1]


def test_a_job_cannot_be_run_by_its_id_out_of_turn_or_twice(enqueue):
    done = []
    for number in range(2):
        enqueue(lambda job: done.append(job.subject), key="a", subject=number)
    first, second = Job.objects.order_by("pk").values_list("pk", flat=True)
    ran = [runner.run(pk) for pk in (second, first, first, second, second + 1)]
    assert (ran, done) == ([False, True, False, True, False], [0, 1])


def test_a_clock_set_back_stalls_no_work_and_fires_no_timer_early(enqueue, worker, monkeypatch):
    done = []
    enqueue(failing(Retryable("Down."), then=lambda: done.append("retried")), key="a")
    enqueue(failing(Crash(), then=lambda: done.append("stranded")), key="b")
    worker.drain()
    enqueue(lambda job: done.append("new"), key="c")
    now = timezone.now
    enqueue(lambda job: done.append("timer"), key="d", run_at=now() + timedelta(seconds=5))
    monkeypatch.setattr(timezone, "now", lambda: now() - timedelta(hours=1))
    worker.drain(wait=30)
    assert sorted(done) == ["new", "retried", "stranded"]
