"""What a failed call means for the caller. Messages are shown to people, so they hold no secret."""


class ServiceError(Exception):
    """A call to an outside service or program did not succeed."""


class Retryable(ServiceError):
    """Nothing was changed, and the same call may work later."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Busy(Retryable):
    """The call was not made, because too many others are waiting for the same service."""

    def __init__(self, service: str, *, retry_after: float) -> None:
        super().__init__(f"{service} is slow to answer.", retry_after=retry_after)
        self.service = service


class Permanent(ServiceError):
    """Nothing was changed, and the same call would fail again."""


class NotFound(Permanent):
    """The thing named does not exist, or the credential cannot see it."""


class BadCredentials(Permanent):
    """The credential is wrong, expired or revoked."""


class OutcomeUnknown(ServiceError):
    """A write was sent, and there is no telling whether it happened."""
