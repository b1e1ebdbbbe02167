from django.db import transaction

from integrations.chat import Button, plain
from routing.conversations.links import console_url
from routing.conversations.replies import send_dm
from routing.models import Workspace


@transaction.atomic
def notify_admins(
    workspace: Workspace, text: str, *, key: str, path: str = "", in_slack: bool = True
) -> None:
    """Show the admins a notice, once for each `key`. `path` is a page under the workspace's URL."""
    _, created = workspace.notices.get_or_create(key=key, defaults={"text": text, "path": path})
    if created and in_slack:
        url = console_url(workspace, path)
        buttons = [Button("Open Relay", url=url)] if url else []
        for admin in workspace.people.filter(is_admin=True, is_active=True):
            send_dm(admin, plain(text), name=f"notice:{key}"[:70], buttons=buttons)
