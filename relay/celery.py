"""The Celery app. Jobs are rows in the database, and a task carries only a job's id."""

import os
from typing import Any

from celery import Celery, signals
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "relay.settings")

IN_PROCESS = settings.CELERY_BROKER_URL.startswith("memory:")

# Celery's Django fix-up would reopen SQLite for every task, and import from the current folder.
app = Celery("relay", fixups=[], include=["relay.workers"])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_transport="relay.broker:Transport" if IN_PROCESS else None,
    broker_transport_options={"socket_connect_timeout": 2},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,  # The sweep makes up for a lost task.
    worker_enable_remote_control=not IN_PROCESS,
    worker_hijack_root_logger=False,
    worker_pool="threads",  # They share one copy of the model, and one renewer of leases.
    worker_prefetch_multiplier=0,  # A worker turns away at once what it has no thread for.
)


@signals.import_modules.connect
def set_up_django(**unused: Any) -> None:
    """For `celery -A relay`, which does not start through the `relay` command."""
    from django.apps import apps

    from relay import cli

    if not apps.ready:
        cli.set_up("worker")
