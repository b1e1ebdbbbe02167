"""What the classifier learns from and what it gives back."""

from dataclasses import dataclass

from routing.router import Intent


class ModelUnavailable(Exception):
    """The built-in model cannot be loaded. The message says why, and what to do."""


@dataclass(frozen=True)
class Example:
    text: str
    intent: Intent


@dataclass(frozen=True, kw_only=True)
class Scores:
    intents: dict[Intent, float]  # Sums to 1; likeliest first.
    to_relay: float
    needs_repo: bool  # Were it a question.
    known_language: bool

    @property
    def intent(self) -> Intent:
        return next(iter(self.intents))

    @property
    def confidence(self) -> float:
        return self.intents[self.intent]
