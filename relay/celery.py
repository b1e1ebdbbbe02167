"""Celery only wakes workers. The jobs themselves are rows in the database."""

from celery import Celery
from django.conf import settings

IN_PROCESS = settings.CELERY_BROKER_URL.startswith("memory:")


def make_app() -> Celery:
    app = Celery("relay", fixups=[], set_as_current=False)
    app.conf.update(
        broker_url=settings.CELERY_BROKER_URL,
        broker_transport_options=(
            {"polling_interval": 0.01} if IN_PROCESS else {"socket_connect_timeout": 2}
        ),
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_ignore_result=True,
        task_publish_retry=False,  # The sweep makes up for a lost wake-up.
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=0,
    )
    return app
