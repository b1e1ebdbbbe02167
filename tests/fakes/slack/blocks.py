"""Block Kit's limits. One bad block fails the whole call, as it does in Slack."""

import json

# Slack publishes no figure for `msg_blocks_too_long`. This one is a cautious guess.
MAX_CHARACTERS = 13_000


class Refused(Exception):
    """Becomes `{"ok": false, "error": code}`."""

    def __init__(self, code, **details):
        super().__init__(code)
        self.body = {"ok": False, "error": code, **details}


def check(blocks):
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    _require(len(blocks) <= 50 and len(ids) == len(set(ids)))
    _require(all(0 < len(block_id) <= 255 for block_id in ids))
    size = 0
    for block in blocks:
        match block:
            case {"type": "section", "text": text}:
                size += _text(text, 3000)
            case {"type": "context", "elements": elements}:
                _require(0 < len(elements) <= 10)
                size += sum(_text(element, 3000) for element in elements)
            case {"type": "actions", "elements": elements}:
                _require(0 < len(elements) <= 25)
                _require(len({element["action_id"] for element in elements}) == len(elements))
                for element in elements:
                    _element(element)
            case _:
                raise Refused("invalid_blocks", errors=[json.dumps(block)])
    if size > MAX_CHARACTERS:
        raise Refused("msg_blocks_too_long")


def _element(element):
    _require(0 < len(element["action_id"]) <= 255)
    if element["type"] == "button":
        _text(element["text"], 75, plain=True)
        _require(0 < len(element.get("value", "-")) <= 2000)
        _require(element.get("style", "primary") in ("primary", "danger"))
        url = element.get("url", "https://")
        _require(len(url) <= 3000 and url.startswith(("http://", "https://")))
    else:
        _require(element["type"] == "static_select" and 0 < len(element["options"]) <= 100)
        _text(element["placeholder"], 150, plain=True)
        for option in element["options"]:
            _text(option["text"], 75, plain=True)
            _require(0 < len(option["value"]) <= 150)


def _text(text, limit, *, plain=False):
    _require(text["type"] == "plain_text" or (text["type"] == "mrkdwn" and not plain))
    _require(0 < len(text["text"]) <= limit)
    assert text["type"] == "plain_text" or text.get("verbatim"), "a bare @channel would ping"
    return len(text["text"])


def _require(holds):
    if not holds:
        raise Refused("invalid_blocks")
