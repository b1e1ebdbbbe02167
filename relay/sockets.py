"""Keeps one Socket Mode connection open for each workspace that has an app-level token."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any

from django.db import Error, close_old_connections, connections

from integrations.errors import Permanent
from integrations.slack.events import Malformed
from integrations.slack.socket import SlackSocket
from routing import clients
from routing.models import Connection, Service
from routing.pipeline.slack import catch_up, intake
from routing.services.slack.connecting import APP_TOKEN_REFUSED, uses_socket
from routing.services.slack.conversation import client_with, mark_broken

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1
REFUSED_SECONDS = 60


class Listener:
    def __init__(self, app: Connection) -> None:
        self.app = app
        self.socket = SlackSocket(
            client_with(app.secrets["app_token"]), on_payload=self._store, on_open=self._opened
        )
        self.ends_at = float("inf")  # When to replace it, once it has given up.
        self._beat_at = monotonic()
        self._missed = threading.Event()  # An event could not be stored, as on a full disk.
        threading.Thread(target=self._listen, name="slack-socket", daemon=True).start()

    def beat(self) -> None:
        due = monotonic() - self._beat_at > catch_up.HEARTBEAT.total_seconds()
        if due and self.socket.is_open:
            self._beat_at = monotonic()
            if self._missed.is_set():
                self._missed.clear()
                with self._noting_a_miss():
                    catch_up.opened(self.app)
            else:
                catch_up.still_open(self.app)

    @contextmanager
    def _noting_a_miss(self) -> Iterator[None]:
        """Slack soon stops trying again, so what it sent is fetched once the database works."""
        try:
            yield
        except Error:
            self._missed.set()
            raise

    def _listen(self) -> None:
        wait = 0
        try:
            self.socket.run()
        except Permanent:
            wait = REFUSED_SECONDS
            mark_broken(self.app, APP_TOKEN_REFUSED)
        except Exception:
            logger.exception("slack.socket_failed")
        finally:
            connections.close_all()
            self.ends_at = monotonic() + wait

    def _opened(self) -> None:
        close_old_connections()
        catch_up.opened(self.app)
        if Connection.objects.filter(pk=self.app.pk, problem=APP_TOKEN_REFUSED).exists():
            clients.set_health(self.app, problem="")

    def _store(self, payload: dict[str, Any]) -> None:
        close_old_connections()
        with self._noting_a_miss(), suppress(Malformed):  # A resend would fail too.
            if app := intake.app_for(self.app.workspace.slug):
                intake.accept(app, payload)


def run(stopping: threading.Event) -> None:
    """Follow the stored connections, so that connecting Slack needs no restart."""
    listeners: dict[tuple[int, str], Listener] = {}
    while not stopping.is_set():
        try:
            _follow(listeners)
        except Error:
            logger.exception("slack.sockets_not_checked")
            connections.close_all()
        stopping.wait(LOOK_SECONDS)
    for listener in listeners.values():
        listener.socket.stop()
    connections.close_all()


def _follow(listeners: dict[tuple[int, str], Listener]) -> None:
    apps = Connection.objects.filter(service=Service.SLACK, owner=None).select_related("workspace")
    wanted = {(app.pk, app.secrets["app_token"]): app for app in apps if uses_socket(app)}
    for key, listener in list(listeners.items()):
        if key not in wanted or listener.ends_at < monotonic():
            listeners.pop(key).socket.stop()
    for key, app in wanted.items():
        if key not in listeners:
            listeners[key] = Listener(app)
        listeners[key].beat()
