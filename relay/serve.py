"""`relay serve`: Granian's child process holds the web app, the workers and the Slack sockets."""

import json
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from multiprocessing.util import Finalize
from typing import Any, NoReturn

from granian import Granian
from granian.constants import Interfaces

OPTIONS = "RELAY_SERVE_OPTIONS"
WEB_THREADS = 12
KILL_AFTER_SECONDS = 30


def become_server(*, host: str, port: int, with_workers: bool, greeting: str) -> NoReturn:
    """Replace this process with a small supervisor, which frees the 70 MB that Django takes."""
    options = {"host": host, "port": port, "with_workers": with_workers, "greeting": greeting}
    # The greeting holds the set-up link, so it must not show in the process list.
    os.environ[OPTIONS] = json.dumps(options)
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # Else glibc keeps a heap for every thread.
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__])


def _supervise(*, host: str, port: int, with_workers: bool, greeting: str) -> None:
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
    import django
    from django.conf import settings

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


if __name__ == "__main__":
    _supervise(**json.loads(os.environ.pop(OPTIONS)))
