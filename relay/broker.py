"""The broker of one machine: Kombu's in-memory transport, which here waits in place of polling."""

import threading
from typing import Any

from kombu.transport import memory

_published = threading.Event()


class NotifyingChannel(memory.Channel):
    def basic_publish(self, *arguments: Any, **options: Any) -> None:
        super().basic_publish(*arguments, **options)
        _published.set()


class Transport(memory.Transport):
    Channel = NotifyingChannel

    def drain_events(self, connection: Any, timeout: float | None = None, **unused: Any) -> None:
        _published.clear()
        try:
            super().drain_events(connection, timeout=0)
        except TimeoutError:
            _published.wait(timeout)
            super().drain_events(connection, timeout=0)
