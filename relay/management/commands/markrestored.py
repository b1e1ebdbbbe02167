from typing import Any

from django.apps import apps
from django.db import transaction

from relay.management.base import RelayCommand
from relay.ops import holding


class Command(RelayCommand):
    help = (
        "After the database was put back by other means than `relay restore`, hold the work that"
        " was unfinished. Run it before Relay starts."
    )

    @transaction.atomic
    def handle(self, **options: Any) -> str:
        holding.hold_unfinished(apps)
        holding.end_waits()
        return "Marked as restored. Unfinished work is held for an admin to look at in Settings."
