"""Tickets' ids and links in any text, by their shape."""

import re
from collections.abc import Iterable

from routing.services.registry import TICKET_SHAPES

_NOT_A_TEAM = r"utf|sha|iso|gpt|cve|rfc|pr|mr|x86|python|node|pep|http|tls|aes|base|top|step|line"
_KEY = rf"(?!(?:{_NOT_A_TEAM})-)[a-z][a-z0-9]{{0,9}}-\d{{1,9}}"
_PATH = r"(?:[\w/%=&#-]|[.?:+~](?=\w)){1,400}+"
_LINKS = [rf"https?://(?:{one.link})/{_PATH}" for one in TICKET_SHAPES]
_IDS = [one.id_in_text for one in TICKET_SHAPES if one.id_in_text]


def references(text: str, team_keys: Iterable[str] = ()) -> list[str]:
    """Each once, as typed. A key of one of these teams counts, whatever else it looks like."""
    own = (rf"{re.escape(key)}-\d{{1,9}}" for key in team_keys if key)
    shapes = "|".join([*_LINKS, *_IDS, _KEY, *own])
    found = re.findall(rf"(?<![\w/-])(?:{shapes})(?![\w-])", text, re.IGNORECASE)
    return list({one.lower(): one for one in found}.values())
