"""Celery only wakes workers. The jobs themselves are rows in the database."""

from celery import Celery
from django.conf import settings

app = Celery("relay", fixups=[])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_transport_options=(
        {"polling_interval": 0.005}
        if settings.CELERY_BROKER_URL.startswith("memory:")
        else {"socket_connect_timeout": 1, "max_retries": 0}
    ),
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,  # The sweep makes up for a lost wake-up.
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=0,
)
# Without this, threads other than the first would each get an app with no tasks and no broker.
app.set_default()
