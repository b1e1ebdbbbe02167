import pytest

from routing import jobs
from routing.jobs.kinds import KINDS, JobKind


@pytest.fixture
def enqueue(workspace, monkeypatch):
    """Queue a function as a job."""

    def add(run, *, attempts=3, **options):
        name = f"test.{id(run)}"
        monkeypatch.setitem(KINDS, name, JobKind(run, jobs.Queue.WORK, attempts))
        jobs.enqueue(name, workspace_id=workspace.pk, **options)

    return add
