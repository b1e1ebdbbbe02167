"""Anthropic's refusals. Its own words are kept apart from the message, as they are for admins."""

from integrations.errors import BadCredentials, NotFound, Permanent, Retryable

NOT_THE_API = "The answer did not come from Claude's API."


class UnusableReply(Permanent):
    """Claude answered, and was paid, but refused, was cut off or missed the schema."""


class NoReply(Retryable):
    """The request was sent and nothing came back. Anthropic may well have billed it."""


class TimedOut(NoReply):
    pass


class RequestRefused(Permanent):
    def __init__(self, message: str, *, said: str = "") -> None:
        super().__init__(message)
        self.said = said

    @property
    def in_full(self) -> str:
        return f"{self} Anthropic says: “{self.said}”" if self.said else str(self)


class ConnectionRefused(RequestRefused):
    """Every call like this one will fail until an admin has mended something."""


class KeyRefused(ConnectionRefused, BadCredentials):
    pass


class ModelRefused(ConnectionRefused, NotFound):
    pass
