"""A message as the Messages API streams it."""

import json

from tests.fakes.server import Answer

ENDING = ("stop_reason", "stop_sequence", "stop_details")


def streamed(message, breaks_with=None):
    events = list(_events(message))
    if breaks_with is not None:
        error = {"type": "error", "error": {"type": breaks_with, "message": "It broke."}}
        events[-3:] = [error] if breaks_with else []
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Answer(body, headers={"Content-Type": "text/event-stream"})


def _events(message):
    usage = message["usage"]
    start = {**dict.fromkeys(ENDING), "content": [], "usage": {**usage, "output_tokens": 1}}
    yield {"type": "message_start", "message": message | start}
    for index, block in enumerate(message["content"]):
        empty, deltas = _split(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "ping"}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {name: message[name] for name in ENDING},
        "usage": {"output_tokens": usage["output_tokens"]},
    }
    yield {"type": "message_stop"}


def _split(block):
    if block["type"] == "thinking":
        return {"signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": it} for it in _halves(block["text"])]
    parts = _halves(json.dumps(block["input"]))
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": it} for it in parts]


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]
