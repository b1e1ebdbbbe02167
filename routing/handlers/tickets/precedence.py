"""When two requests change the same field, the newer wins, whichever reaches the tracker first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Max
from django.utils import timezone

from integrations.tracker import Ticket, same
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.steps import Edit
from routing.jobs.effects import Obsolete
from routing.models import Approval, Effect

MAX_EFFECTS_READ = 50


@dataclass
class Precedence:
    context: HandlerContext
    ticket: Ticket  # As it is now.

    def record(self, step: Edit) -> dict[str, Any]:
        """What to keep with an edit's result, for other requests to compare themselves with."""
        return {
            "ticket_id": self.ticket.id,
            "touches": sorted(step.touches),
            "asked_at": self._asked_at.isoformat(),
            "done_at": timezone.now().isoformat(),
        }

    def refuse_if_overtaken(self, step: Edit) -> None:
        for result in self._results:
            if step.touches & set(result["touches"]) and self._is_newer(result, "asked_at"):
                raise Obsolete("A newer request has changed that since, and it stands.")

    def not_by_older_requests(self, fields: Sequence[str]) -> list[str]:
        """Those of the changed fields that were not changed by an older request running late."""
        return [name for name in fields if not self._was_set_late(name)]

    def _was_set_late(self, name: str) -> bool:
        last = next((one for one in self._results if name in one["touches"]), {})
        if "undo" not in last or self._is_newer(last, "asked_at"):
            return False
        as_left = Ticket.model_validate(last["undo"]["ticket"])
        return self._is_newer(last, "done_at") and same(name, as_left, self.ticket)

    def _is_newer(self, result: dict[str, Any], moment: str) -> bool:
        return datetime.fromisoformat(result[moment]) > self._asked_at

    @cached_property
    def _asked_at(self) -> datetime:
        """When it was last approved or confirmed, or else when it was sent."""
        granted = self.context.decision.approvals.filter(state=Approval.State.APPROVED)
        last_yes: datetime | None = granted.aggregate(last=Max("decided_at"))["last"]
        return last_yes or self.context.message.sent_at

    @cached_property
    def _results(self) -> list[dict[str, Any]]:
        """Other requests' edits to the ticket, the last done first."""
        effects = self.context.workspace.effects.filter(
            ticket=self.ticket.key, state=Effect.State.DONE
        ).exclude(decision=self.context.decision)
        results = effects.order_by("-pk").values_list("result", flat=True)[:MAX_EFFECTS_READ]
        edits = [one for one in results if one.get("ticket_id") == self.ticket.id]
        return sorted(edits, key=lambda one: one["done_at"], reverse=True)
