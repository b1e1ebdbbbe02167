"""The migration that gives stored rows the words "failed" and "resolved"."""

from importlib import import_module

from django.apps import apps

from routing.approvals import recovery
from routing.models import Job

migration = import_module("routing.migrations.0024_failed_and_resolved")


def test_old_rows_get_the_new_names_and_an_old_notice_is_still_cleared(workspace, chen):
    workspace.audit_events.create(name="effect.settled")
    workspace.replies.create(name="settled")
    workspace.notices.create(key="set-aside:2027-01-03 14", text="Some work was set aside.")
    job = workspace.jobs.create(kind="reply", queue="deliver", key="k", state=Job.State.FAILED)

    migration.rename(apps, None)

    assert workspace.audit_events.get().name == "effect.resolved"
    assert workspace.replies.get().name == "resolved"
    recovery.discard_job(job, actor=chen)
    notice = workspace.notices.get()
    assert notice.dismissed and "set aside" not in notice.text
