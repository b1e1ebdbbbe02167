"""Tickets' ids and links in any text, by their shape alone."""

import re

_NOT_A_TEAM = r"utf|sha|iso|gpt|cve|rfc|pr|mr|x86|python|node|pep|http|tls|aes|base|top|step|line"
_KEY = rf"(?!(?:{_NOT_A_TEAM})-)[a-z][a-z0-9]{{0,9}}-\d{{1,9}}"
_LINK = (
    r"https?://(?:linear\.app/[\w-]+/issue|app\.clickup\.com/t)/"
    r"(?:[\w/%=&#-]|[.?:+~](?=\w)){1,400}+"
)
# Bare, a ClickUp id has a letter that no commit hash could have.
_CLICKUP = r"cu-[a-z0-9]{3,12}|#(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{3,12}|86(?=\w*[g-z])[a-z0-9]{5,8}"
_REFERENCE = re.compile(rf"(?<![\w/-])(?:{_LINK}|{_CLICKUP}|{_KEY})(?![\w-])", re.IGNORECASE)


def references(text: str) -> list[str]:
    """Each once, as typed."""
    return list({found.lower(): found for found in _REFERENCE.findall(text)}.values())
