"""Reading an answer that should be JSON, but may be a proxy's error page."""

from typing import Any

import httpx2


def json_object(response: httpx2.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
