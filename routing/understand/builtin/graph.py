"""Cuts an ONNX model short. That takes three protobuf fields, so it needs no ONNX library."""

from collections.abc import Iterator

GRAPH = 7  # Of a model.
NODE, OUTPUT = 1, 12  # Of a graph, whose nodes stand in the order in which they run.
NODE_OUTPUT, NAME = 2, 1
LENGTH_PREFIXED = 2  # The other wire type in these messages is a plain number.


def up_to(model: bytes, tensor: str) -> bytes:
    """The model with `tensor` as its only output, less the nodes after the one that makes it."""
    name = tensor.encode()
    return b"".join(
        _field(GRAPH, _graph_up_to(value, name)) if number == GRAPH else whole
        for number, value, whole in _fields(memoryview(model))
    )


def _graph_up_to(graph: memoryview, name: bytes) -> bytes:
    kept, reached = [], False
    for number, value, whole in _fields(graph):
        if number != OUTPUT and not (number == NODE and reached):
            kept.append(whole)
        if number == NODE:
            reached |= any(field[:2] == (NODE_OUTPUT, name) for field in _fields(value))
    return b"".join([*kept, _field(OUTPUT, _field(NAME, name))])


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Each field's number, its value, and all of its bytes."""
    end = 0
    while (start := end) < len(message):
        key, at = _read_number(message, start)
        size, at = _read_number(message, at)
        end = at + size if key & 7 == LENGTH_PREFIXED else at
        yield key >> 3, message[at:end], message[start:end]


def _read_number(message: memoryview, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        number |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if message[at - 1] < 0x80:
            return number, at


def _field(number: int, value: bytes) -> bytes:
    head, size = [number << 3 | LENGTH_PREFIXED], len(value)
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + value
