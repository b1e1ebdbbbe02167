"""How a user comes to exist, and how they get back in."""

from routing.models import User
from routing.workspaces import onetime
from routing.workspaces.onetime import Purpose


def setup_path() -> str | None:
    """A fresh link to the set-up page, for as long as there is no user."""
    return None if User.objects.exists() else onetime.issue(Purpose.SETUP)
