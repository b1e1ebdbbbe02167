from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import OperationalError

from relay.management.base import RelayCommand
from relay.ops.restore import CannotRestore, restore


class Command(RelayCommand):
    help = "Load a backup into an empty database, and hold the work that was unfinished."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        try:
            restore(file)
        except (CannotRestore, OSError, OperationalError) as error:
            raise CommandError(f"Nothing was restored. {error}") from error
        return "Restored. Unfinished work is held for an admin to look at in Settings."
