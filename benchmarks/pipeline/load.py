"""A small HTTP client that leaves the cores to the server. It speaks only to loopback."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from time import perf_counter

Signed = tuple[bytes, dict[str, str]]


def on_the_wire(signed: Signed) -> bytes:
    body, headers = signed
    lines = ["POST /hooks/sample/slack HTTP/1.1", "Host: 127.0.0.1", f"Content-Length: {len(body)}"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + body


def send(port: int, requests: Iterable[bytes], *, connections: int, rate: float = 0) -> list[float]:
    """Send them all and return each one's seconds: with a `rate`, from when it was due."""

    async def run() -> None:
        numbered, start = enumerate(requests), perf_counter()
        await asyncio.gather(*(work(numbered, start) for _ in range(connections)))

    async def work(numbered: Iterator[tuple[int, bytes]], start: float) -> None:
        writer = None
        for number, request in numbered:
            due = start + number / rate if rate else perf_counter()
            if rate:
                await asyncio.sleep(due - perf_counter())
            if writer is None:
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(request)
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            if not head.startswith(b"http/1.1 200"):
                raise RuntimeError(f"The event was not acknowledged: {head[:40]!r}")
            if length := re.search(rb"content-length: (\d+)", head):
                await reader.readexactly(int(length[1]))
            elif b"chunked" in head:
                await reader.readuntil(b"0\r\n\r\n")
            seconds.append(perf_counter() - due)
            if b"connection: close" in head:
                writer.close()
                writer = None

    seconds: list[float] = []
    asyncio.run(run())
    return seconds
