"""Socket Mode: one connection that hands over payloads in order and reopens by itself."""

import json
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.protocol import OPEN
from websockets.sync.client import ClientConnection, connect

from integrations.errors import Permanent, Retryable
from integrations.slack.client import SlackClient
from integrations.slack.events import Malformed, payload_of

logger = logging.getLogger(__name__)

FIRST_WAIT = 0.25
MAX_WAIT = 30.0
PING_SECONDS = 10


class SlackSocket:
    """`on_payload` must have stored the payload when it returns: only then is it acknowledged.

    `on_open` runs at the start of each connection, before any of its payloads.
    """

    def __init__(
        self,
        app_client: SlackClient,
        *,
        on_payload: Callable[[dict[str, Any]], object],
        on_open: Callable[[], object],
    ) -> None:
        self._client = app_client
        self._on_payload = on_payload
        self._on_open = on_open
        self._stopped = threading.Event()
        self._connection: ClientConnection | None = None
        self._greeted = False
        self._wait = FIRST_WAIT

    def run(self) -> None:
        """Listen until `stop`. Raises `Permanent` if Slack will not have this app's socket."""
        while not self._stopped.is_set():
            try:
                self._listen(self._client.socket_url())
            except Retryable as error:
                logger.warning("No Slack socket yet: %s", error)
                self._wait = max(self._wait, error.retry_after or 0)
            except (OSError, WebSocketException) as error:
                logger.warning("The Slack socket dropped (%s).", type(error).__name__)
            self._stopped.wait(self._wait)
            self._wait = min(self._wait * 2, MAX_WAIT)

    @property
    def is_open(self) -> bool:
        """True only once `on_open` has run for the present connection."""
        return self._greeted and self._connection is not None and self._connection.state is OPEN

    def stop(self) -> None:
        self._stopped.set()
        if connection := self._connection:
            connection.close()

    def _listen(self, url: str) -> None:
        with connect(
            url, ping_interval=PING_SECONDS, ping_timeout=PING_SECONDS, close_timeout=1
        ) as connection:
            self._greeted, self._connection = False, connection
            if self._stopped.is_set():
                return
            for frame in connection:
                with suppress(Malformed):
                    envelope = payload_of(frame.encode() if isinstance(frame, str) else frame)
                    if not self._take(envelope, connection):
                        return

    def _take(self, envelope: dict[str, Any], connection: ClientConnection) -> bool:
        """Deal with one frame, and say whether this connection is still of use."""
        match envelope:
            case {"type": "hello"}:
                self._on_open()
                self._greeted, self._wait = True, FIRST_WAIT
            case {"type": "disconnect", "reason": "link_disabled"}:
                raise Permanent("Socket Mode was switched off in the Slack app's settings.")
            case {"type": "disconnect"}:
                return False
            case {"envelope_id": envelope_id, "payload": dict(payload)}:
                try:
                    self._on_payload(payload)
                except Exception as error:
                    # With no acknowledgement, Slack sends it again.
                    logger.error("A Slack event was not stored (%s).", type(error).__name__)
                else:
                    connection.send(json.dumps({"envelope_id": envelope_id}))
        return True
