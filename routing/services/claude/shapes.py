"""Every form in which Relay asks Claude to reply. Connecting tries each with its model."""

from django.conf import settings
from django.utils.module_loading import import_string
from pydantic import BaseModel

ANSWER = "routing.handlers.answer.with_claude.Answer"
# A class, and the key of its model in CLAUDE_MODELS. By name, as they belong to higher layers.
SHAPES = {
    "routing.understand.claude.schema.Reading": "understand",
    ANSWER: "answer",
    "routing.handlers.tickets.drafting.WrittenTickets": "answer",
    "routing.handlers.plan.types.Plan": "plan",
    "routing.handlers.plan.types.Review": "plan",
    "routing.handlers.plan.editing.Report": "plan",
}


def with_models() -> list[tuple[type[BaseModel], str]]:
    return [(import_string(name), settings.CLAUDE_MODELS[key]) for name, key in SHAPES.items()]


def require_listed(shape: type[BaseModel]) -> None:
    if (name := f"{shape.__module__}.{shape.__qualname__}") not in SHAPES:
        raise LookupError(f"Add {name} to SHAPES, so that connecting tries it.")
