"""Reads labelled text as a faultless model would, so that only the assembly is tested."""

from dataclasses import replace

from benchmarks.never_acts import VOCABULARY
from routing.understand.built_in import BuiltInReader
from routing.understand.training.markup import tagged
from routing.understand.types import RELAY, ReaderInput, Turn


def read(markup, *thread, answers=(), to_relay=1.0, **fields):
    """`thread` holds (author, text) pairs. A text without labels is background."""
    known = {}

    def plain(labelled):
        if not labelled.startswith("<"):
            return labelled
        text, known[text] = tagged(labelled, VOCABULARY)
        return text

    def tag(request):
        found = known.get(request.text) or tagged(f"<aside>{request.text}", VOCABULARY)[1]
        return replace(found, to_relay=to_relay)

    request = ReaderInput(
        text=plain(markup),
        author="Ana",
        thread=tuple(Turn(author, plain(text)) for author, text in thread),
        vocabulary=VOCABULARY,
        clarifications=tuple(("Which?", plain(answer)) for answer in answers),
        **fields,
    )
    return BuiltInReader(tag=tag).read(request)


def one(markup, *thread, **fields):
    found = read(markup, *thread, **fields)
    [request] = found.requests
    assert not found.not_done
    return request


def exchange(markup, reply):
    return ("Ana", markup), (RELAY, reply)
