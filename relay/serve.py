"""`relay serve`: Granian's child process holds the web app, the workers and the Slack sockets."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from multiprocessing.util import Finalize
from typing import Any

import django
from django.conf import settings
from granian import Granian
from granian.constants import Interfaces

WEB_THREADS = 4
KILL_AFTER_SECONDS = 30


def serve(*, host: str, port: int, with_workers: bool, greeting: str) -> None:
    Granian(
        "relay",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=WEB_THREADS,
        blocking_threads_idle_timeout=600,
        workers_kill_timeout=KILL_AFTER_SECONDS,
        log_enabled=False,
    ).serve(target_loader=partial(_start, host, with_workers, greeting), wrap_loader=False)


def _start(host: str, with_workers: bool, greeting: str) -> Callable[..., Any]:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    from relay import celery, sockets, workers, wsgi
    from routing.jobs import runner

    if host not in ("127.0.0.1", "::1") and not settings.RELAY_URL:
        settings.ALLOWED_HOSTS = ["*"]  # It was told to listen widely, but not under what name.
    if with_workers:
        workers.start()
    elif not celery.IN_PROCESS:
        workers.start_waking()
    threading.Thread(target=sockets.run, args=[runner.stopping], daemon=True).start()
    Finalize(None, workers.stop_and_exit, exitpriority=0)  # Runs when the server has stopped.
    sys.stdout.write(greeting)
    sys.stdout.flush()
    return wsgi.application


def _end_with_parent() -> None:
    """An orphan would keep the port, and share it with the next `relay serve`."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
