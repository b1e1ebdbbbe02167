"""Sends one signed POST, never twice, and follows the answer as a run's output."""

import hashlib
import hmac
import json
import socket
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from queue import Empty, SimpleQueue

import httpx2

from integrations import addresses
from integrations.errors import Permanent, Retryable, ServiceError
from integrations.process.watch import INTERVAL, Ending, Result, Watch

CONNECT_SECONDS = 10
ANSWER_BYTES = 10_000_000
# A gateway says these when it has passed the request on and lost track of it.
GATEWAY_LOST_TRACK = (502, 504)


def signature(secret: str, timestamp: str, body: bytes) -> str:
    signed = timestamp.encode() + b"." + body
    return "v1=" + hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()


def parse_url(address: str, *, allow_private: bool) -> httpx2.URL:
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        raise Permanent("That is not a web address.") from None
    if url.scheme not in ("http", "https") or not url.host or not 0 < port_of(url) < 65536:
        raise Permanent("A webhook's address looks like https://example.com/path.")
    if url.userinfo:
        raise Permanent("Leave the user name and password out. Relay signs each request instead.")
    if url.scheme == "http" and not allow_private:
        raise Permanent("Use https://. Only a site superuser can allow plain HTTP.")
    return url


def port_of(url: httpx2.URL) -> int:
    return {"http": 80, "https": 443}[url.scheme] if url.port is None else url.port


def send(
    address: str,
    payload: Mapping[str, object],
    *,
    secret: str,
    delivery: str,
    allow_private: bool,
    watch: Watch,
) -> Result:
    try:
        url = parse_url(address, allow_private=allow_private)
        line = _connect(url, allow_private=allow_private)
    except ServiceError as error:
        return watch.result(Ending.FAILED, f"{error} Nothing was sent.")
    with closing(line):
        if reason := watch.reason_to_stop():
            return watch.result(reason, "Nothing was sent.")
        body, timestamp = json.dumps(payload).encode(), str(int(time.time()))
        headers = {
            "Host": url.netloc.decode(),
            "User-Agent": "Relay",
            "Content-Type": "application/json",
            "X-Relay-Delivery": delivery,
            "X-Relay-Timestamp": timestamp,
            "X-Relay-Signature": signature(secret, timestamp, body),
        }
        exchange = _Exchange(line, url, body, headers)
        exchange.start()
        try:
            return _follow(exchange, watch)
        finally:
            exchange.hang_up()


def _connect(url: httpx2.URL, *, allow_private: bool) -> socket.socket:
    host, port = url.raw_host.decode(), port_of(url)
    for ip in addresses.resolve(host, port, allow_private=allow_private):
        try:
            line = socket.create_connection((ip, port), CONNECT_SECONDS)
            if url.scheme == "https":
                line = ssl.create_default_context().wrap_socket(line, server_hostname=host)
        except ssl.SSLCertVerificationError:
            raise Permanent(f"The certificate of {host} is not trusted.") from None
        except OSError:
            continue
        line.settimeout(None)
        return line
    raise Retryable(f"{host} could not be reached.")


class _Exchange(threading.Thread):
    """Waits on the socket, so that the caller stays free to watch the clock and Cancel."""

    def __init__(
        self, line: socket.socket, url: httpx2.URL, body: bytes, headers: dict[str, str]
    ) -> None:
        super().__init__(daemon=True)
        self.chunks: SimpleQueue[bytes | None] = SimpleQueue()
        self.status: int | None = None  # Set once the answer is whole.
        self._handle = socket.fromfd(line.fileno(), line.family, line.type)
        self._connection = HTTPConnection(url.raw_host.decode(), port_of(url))
        self._connection.sock = line
        self._request = ("POST", url.raw_path.decode(), body, headers)

    def run(self) -> None:
        with suppress(OSError, HTTPException), closing(self._connection):
            self._connection.request(*self._request)
            with self._connection.getresponse() as answer:
                received = 0
                while chunk := answer.read1(65_536):
                    self.chunks.put(chunk)
                    if (received := received + len(chunk)) > ANSWER_BYTES:
                        break
                if not chunk and not answer.length:
                    self.status = answer.status
        self.chunks.put(None)

    def hang_up(self) -> None:
        with suppress(OSError), closing(self._handle):
            self._handle.shutdown(socket.SHUT_RDWR)
        self.join()


def _follow(exchange: _Exchange, watch: Watch) -> Result:
    while True:
        with suppress(Empty):
            if (chunk := exchange.chunks.get(timeout=INTERVAL)) is None:
                break
            watch.output.write(chunk)
        if reason := watch.reason_to_stop():
            summary = "Relay hung up, but the receiver has the request and may carry on."
            return watch.result(reason, summary, may_continue=True)
    status = exchange.status
    if status is None:
        summary = "The request was sent, but the answer broke off or passed 10 MB."
        return watch.result(Ending.UNKNOWN, summary)
    if status in GATEWAY_LOST_TRACK:
        summary = f"A gateway answered {status}, so the receiver may or may not have acted."
        return watch.result(Ending.UNKNOWN, summary)
    ending = Ending.SUCCEEDED if 200 <= status < 300 else Ending.FAILED
    redirect = " Relay follows no redirects." if 300 <= status < 400 else ""
    return watch.result(ending, f"The receiver answered {status}.{redirect}")
