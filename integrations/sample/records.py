"""How the sample tracker's tickets are stored."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from pydantic import model_validator

from integrations.chat import plain
from integrations.operations import Value
from integrations.tracker import Ticket, TicketComment


class SampleRecord(Value):
    """All that is stored of one ticket. A relation is stored at both of its ends."""

    ticket: Ticket
    comments: tuple[TicketComment, ...] = ()
    deleted: bool = False  # The record stays, so that its number is not used again.
    # A ticket that moves leaves such a record behind, under its old key. Its parent is the ticket.
    moved: bool = False
    # Stored before there were cycles, projects and estimates, and not yet given its starting ones.
    predates_planning: bool = False

    @model_validator(mode="before")
    @classmethod
    def _read_first_format(cls, data: Any) -> Any:
        """It kept the time and the parent beside the ticket, and the description as plain text."""
        if not isinstance(data, dict) or "updated" not in data:
            return data
        data = dict(data, predates_planning=True)
        parent_id = data.pop("parent_id", "")
        data["ticket"] = data["ticket"] | {
            "updated": data.pop("updated"),
            "parent": {"id": parent_id, "key": ""} if parent_id else None,
            "description": plain(data["ticket"].get("description", "")),
        }
        return data

    def with_fields(self, **fields: object) -> "SampleRecord":
        return self.model_copy(update={"ticket": self.ticket.replace(**fields)})


class Store(Protocol):
    """Records by ticket id. Many processes share one store, so every write holds `lock`."""

    def lock(self) -> AbstractContextManager[None]:
        """Keep other writers out, and make all the writes inside it or none."""

    def records(self) -> Iterable[SampleRecord]:
        """Newest first."""

    def find(self, id_or_key: str) -> SampleRecord | None: ...

    def children(self, ticket_id: str) -> Iterable[SampleRecord]: ...

    def next_key(self, team_key: str) -> str: ...

    def save(self, record: SampleRecord) -> None: ...

    def remove(self, ticket_id: str) -> None: ...
