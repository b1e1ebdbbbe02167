from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from relay.management.base import RelayCommand
from relay.ops import backup
from routing.models import User, Workspace


class Command(RelayCommand):
    help = "Write everything to one new file. Relay can go on serving meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        if file.exists():
            raise CommandError(f"{file} exists already. Name a new file.")
        if not (Workspace.objects.exists() or User.objects.exists()):
            raise CommandError(
                f"The Relay in {settings.RELAY_HOME} is empty, so nothing was written."
                " Set RELAY_HOME or DATABASE_URL as the server has it."
            )
        try:
            backup.write(file)
        except OSError as error:
            raise CommandError(f"{file} could not be written: {error.strerror}.") from error
        return f"Wrote {file}. It holds messages and credentials, so keep it private."
