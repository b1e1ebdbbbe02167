"""Reading JSON from outside, which may be a proxy's error page or hold text that is not text."""

import json
import re
from typing import Any

import httpx2

# JSON can spell half of a surrogate pair, which UTF-8 cannot, and a NUL, which PostgreSQL refuses.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse_json(body: bytes) -> Any:
    """Characters that cannot be stored become U+FFFD. Raise ValueError if it is not JSON."""
    try:
        return _storable(json.loads(body.decode("utf-8-sig", "replace")))
    except RecursionError:
        raise ValueError("The JSON is nested too deeply.") from None


def json_object(response: httpx2.Response) -> dict[str, Any]:
    try:
        body = parse_json(response.content)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    return value
