"""Tickets' ids and links in any text, by their shape."""

import re
from collections.abc import Iterable

_NOT_A_TEAM = r"utf|sha|iso|gpt|cve|rfc|pr|mr|x86|python|node|pep|http|tls|aes|base|top|step|line"
_KEY = rf"(?!(?:{_NOT_A_TEAM})-)[a-z][a-z0-9]{{0,9}}-\d{{1,9}}"
_LINK = (
    r"https?://(?:linear\.app/[\w-]+/issue|app\.clickup\.com/t)/"
    r"(?:[\w/%=&#-]|[.?:+~](?=\w)){1,400}+"
)
# Bare, a ClickUp id has a letter that no commit hash could have.
_CLICKUP = r"cu-[a-z0-9]{3,12}|#(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{3,12}|86(?=\w*[g-z])[a-z0-9]{5,8}"


def references(text: str, team_keys: Iterable[str] = ()) -> list[str]:
    """Each once, as typed. A key of one of these teams counts, whatever else it looks like."""
    own = (rf"{re.escape(key)}-\d{{1,9}}" for key in team_keys if key)
    shapes = "|".join([_LINK, _CLICKUP, _KEY, *own])
    found = re.findall(rf"(?<![\w/-])(?:{shapes})(?![\w-])", text, re.IGNORECASE)
    return list({one.lower(): one for one in found}.values())
