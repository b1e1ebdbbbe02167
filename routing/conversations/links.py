from django.conf import settings

from routing.models import Workspace


def console_url(workspace: Workspace, path: str) -> str:
    """A page of the workspace, or "" until RELAY_URL gives an address that colleagues can reach."""
    return f"{settings.RELAY_URL}/w/{workspace.slug}/{path}" if settings.RELAY_URL else ""
