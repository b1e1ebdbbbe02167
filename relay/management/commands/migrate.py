from typing import Any

from django.core.management.commands import migrate

from relay.ops import database
from routing.models import Workspace, ids


class Command(migrate.Command):
    """Django's own, which also makes sure that no id comes into use again."""

    def handle(self, *arguments: Any, **options: Any) -> None:
        with ids.keeping_counters():
            super().handle(*arguments, **options)
        if database.is_current():  # A restore could not reach the tables newer than its backup.
            for at in Workspace.objects.values_list("restored_at", flat=True).distinct():
                if at:
                    ids.skip_to(ids.last_id_before(at))
