"""How a tracker's tickets are known in a text, where a key such as ENG-4 is not the only way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TicketShapes:
    """Regular expressions for text in lower case."""

    link: str  # Between "https://" and the slash before the ticket's id.
    id_in_text: str = ""  # Looked for in any text, so it must be like nothing else.
    id_as_word: str = ""  # One word of a request, where a ticket is to be expected.
