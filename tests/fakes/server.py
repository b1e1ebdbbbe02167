"""The HTTP side of every fake service: a loopback server that records calls and can misbehave."""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Call:
    method: str
    path: str
    query: dict[str, list[str]]
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    body: object = b""  # Bytes and text are sent as they are; anything else, as JSON.
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Fault:
    """`answer` replaces the work. `drop` does the work, then hangs up. `delay` comes first."""

    answer: Answer | None = None
    drop: bool = False
    delay: float = 0


class FakeServer:
    """Subclasses implement `handle`, which runs under one lock. Use as a context manager."""

    def __init__(self):
        self.calls = []
        self.crashes = []
        self.lock = threading.RLock()
        self.choose_fault = lambda call: None  # For runs that misbehave at random.
        self._planned = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def handle(self, call):
        raise NotImplementedError

    def misbehave(self, fault, *, on="", times=1):
        """Apply `fault` to the next calls that have `on` in their method, path or body."""
        with self.lock:
            self._planned += [(on, fault)] * times

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self.crashes:
            raise self.crashes[0]

    def _take_fault(self, call):
        for index, (on, _) in enumerate(self._planned):
            if on in f"{call.method} {call.path}" or on.encode() in call.body:
                return self._planned.pop(index)[1]
        return self.choose_fault(call) or Fault()

    def _answer(self, call):
        with self.lock:
            self.calls.append(call)
            fault = self._take_fault(call)
        time.sleep(fault.delay)
        try:
            with self.lock:
                answer = fault.answer or self.handle(call)
        except Exception as crash:  # Raised again on exit, so a failed check fails the test.
            self.crashes.append(crash)
            answer = Answer(repr(crash), 500)
        return None if fault.drop else answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.connections = set()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):  # Clients time out and get killed on purpose.
            super().handle()
        self.server.connections.discard(self.connection)

    def serve(self):
        url = urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        call = Call(
            self.command, url.path, parse_qs(url.query), self.headers, self.rfile.read(length)
        )
        answer = self.server.fake._answer(call) if len(call.body) == length else None
        if answer is None:
            self.close_connection = True
            return
        body, headers = answer.body, answer.headers
        if not isinstance(body, bytes | str):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **headers}
        data = body.encode() if isinstance(body, str) else body
        self.send_response(answer.status)
        for name, value in {**headers, "Content-Length": str(len(data))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *arguments):
        pass
