"""Too many wrong passwords lock a username out, until it has waited or has a new password."""

from axes.utils import reset
from django.http import HttpRequest

from routing.models import User


def throttled_name(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """All spellings of a username share one count of failed attempts."""
    return str((credentials or request.POST).get("username") or "").strip().casefold()


class LiftLockout:
    """Listed among the validators, which Django tells of every new password, however it was set."""

    def password_changed(self, password: str, user: User) -> None:
        reset(username=user.username.casefold())

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return "A new password lifts a lockout."
