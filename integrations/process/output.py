"""Turns what a program writes into text that is safe to store and show."""

import codecs
import io
import re
from collections.abc import Iterable

from integrations.process.masking import Masker

HEAD = 20_000
TAIL = 80_000
# Colour codes go before masking, or a highlighted secret would get through.
CONTROL = re.compile(r"\x1b\[[0-?]{0,64}[@-~]|[\x00-\x08\x0b-\x1f\x7f]")
UNFINISHED_CONTROL = re.compile(r"\x1b(\[[0-?]{0,64})?\Z")


class Output:
    """Keeps the start and the end, where the cause and the result usually are."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        self._masker = Masker(secrets)
        self._control = self._head = self._tail = ""
        self._length = 0

    def write(self, data: bytes, *, final: bool = False) -> None:
        text = self._control + self._decoder.decode(data, final)
        unfinished = UNFINISHED_CONTROL.search(text)
        self._control = unfinished[0] if unfinished else ""
        text = self._masker.feed(CONTROL.sub("", text.removesuffix(self._control)), final=final)
        self._length += len(text)
        room = HEAD - len(self._head)
        self._head += text[:room]
        self._tail = (self._tail + text[room:])[-TAIL:]

    @property
    def text(self) -> str:
        dropped = self._length - len(self._head) - len(self._tail)
        gap = f"\n[{dropped:,} characters left out]\n" if dropped else ""
        return self._head + gap + self._tail
