from datetime import timedelta

from django.db.models import F

from routing.jobs import Queue, runner, sweep
from routing.jobs.queue import ready
from routing.models import Approval, Job


class Crash(BaseException):
    """Raise it inside a job to leave the rows as a killed worker would."""


def run_next(queue):
    job = ready(queue=queue).first()
    return bool(job) and runner.run(job.pk)


class Worker:
    """Runs jobs in the test's own thread, through the code that real workers use."""

    def __init__(self, caplog):
        self.caplog = caplog
        self.bugs_expected = False

    def drain(self, *, wait=0):
        """Run all that is due, and all that falls due in the next `wait` seconds."""
        self._run_due()
        step = 1
        while wait > 0:
            self.pass_time(seconds=min(step, wait))
            self._run_due()
            wait, step = wait - step, step * 2

    def pass_time(self, **span):
        """Make every timer, lease and expiry that much nearer."""
        span = timedelta(**span)
        Job.objects.update(run_at=F("run_at") - span, lease_until=F("lease_until") - span)
        Approval.objects.update(expires_at=F("expires_at") - span)

    def _run_due(self):
        sweep.correct_for_clock()
        sweep.reclaim_stranded()
        while any([self._run_one(queue) for queue in Queue]):  # noqa: C419 (each gets a turn)
            pass

    def _run_one(self, queue):
        seen = len(self.caplog.records)
        try:
            ran = run_next(queue)
        except Crash:
            return True
        for record in self.caplog.records[seen:]:
            if record.msg == "job.crashed" and not self.bugs_expected:
                raise record.exc_info[1]
        return ran
