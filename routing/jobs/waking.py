"""A wake-up tells a queue's workers to look for jobs. Losing one only delays them."""

import logging

from celery import current_app
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)

TASK = "relay.work"


def wake(queue: str) -> None:
    try:
        current_app.send_task(TASK, args=[str(queue)], queue=f"relay.{queue}", ignore_result=True)
    except (OperationalError, OSError):
        logger.warning("broker.unreachable")
