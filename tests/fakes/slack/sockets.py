"""The Socket Mode side of the fake Slack."""

import json
import socket
import threading
import uuid
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.fakes.slack.world import APP


class SocketServer:
    """Starts when the first address is asked for. Each address works once."""

    def __init__(self):
        self.opened = 0
        self.reachable = True  # Switch off to play an outage.
        self._server = None
        self._tickets = set()
        self._connections = []
        self._acknowledged = set()
        self._changed = threading.Condition()

    def new_url(self):
        if self._server is None:
            self._server = serve(self._talk, "127.0.0.1", 0, process_request=self._admit)
            threading.Thread(target=self._server.serve_forever, daemon=True).start()
        path = f"/link?ticket={uuid.uuid4()}"
        self._tickets.add(path)
        return f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}{path}"

    @property
    def is_open(self):
        return bool(self._connections)

    def wait_until_open(self, timeout=60):
        with self._changed:
            assert self._changed.wait_for(lambda: self._connections, timeout), "no socket opened"

    def send(self, payload, *, retry=0, timeout=10):
        """True once acknowledged. With no socket open the payload is lost, as in Slack."""
        envelope = {
            "type": "interactive" if payload["type"] == "block_actions" else "events_api",
            "envelope_id": str(uuid.uuid4()),
            "accepts_response_payload": False,
            "retry_attempt": retry,
            "retry_reason": "timeout" if retry else "",
            "payload": payload,
        }
        with self._changed:
            if not self._connections:
                return False
            self._connections[-1].send(json.dumps(envelope))
            return self._changed.wait_for(
                lambda: envelope["envelope_id"] in self._acknowledged, timeout
            )

    def disconnect(self, reason="refresh_requested"):
        """Ask the app to go, as Slack does every few hours."""
        for connection in self._take_all():
            connection.send(json.dumps({"type": "disconnect", "reason": reason}))

    def drop(self):
        """Cut every connection with no goodbye."""
        for connection in self._take_all():
            with suppress(OSError):
                connection.socket.shutdown(socket.SHUT_RDWR)

    def close(self):
        if self._server:
            self.drop()
            self._server.shutdown()

    def _take_all(self):
        with self._changed:
            taken, self._connections = self._connections, []
        return taken

    def _admit(self, connection, request):
        if not self.reachable or request.path not in self._tickets:
            return connection.respond(503, "Try another address.")
        self._tickets.remove(request.path)
        return None

    def _talk(self, connection):
        hello = {"type": "hello", "num_connections": 1, "connection_info": {"app_id": APP}}
        with suppress(ConnectionClosed):
            with self._changed:
                connection.send(json.dumps(hello))
                self._connections.append(connection)
                self.opened += 1
                self._changed.notify_all()
            for frame in connection:
                with self._changed:
                    self._acknowledged.add(json.loads(frame)["envelope_id"])
                    self._changed.notify_all()
        with self._changed, suppress(ValueError):
            self._connections.remove(connection)
