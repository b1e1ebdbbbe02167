"""Patterns for a tracker's ticket links, and for ids that do not look like ENG-4."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TicketShapes:
    """Regular expressions for text in lower case."""

    link: str  # Between "https://" and the slash before the ticket's id.
    id_in_text: str = ""  # Looked for in any text, so it must be like nothing else.
    id_as_word: str = ""  # One word of a request, where a ticket is to be expected.
