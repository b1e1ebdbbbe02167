import zlib
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from cryptography.fernet import InvalidToken
from django.core.management import CommandError

from relay.management.base import RelayCommand
from relay.ops.restore import CannotRestore, restore


class Command(RelayCommand):
    help = "Load a backup into an empty database, and hold the work that was unfinished."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> str:
        try:
            restore(file)
        except (CannotRestore, OSError) as error:
            raise CommandError(error) from error
        except (BadZipFile, zlib.error) as error:
            raise CommandError(f"{file} is damaged, or is not a Relay backup.") from error
        except InvalidToken as error:
            raise CommandError(
                "Nothing was restored: set RELAY_ENCRYPTION_KEY to the key of the Relay that made"
                " this backup."
            ) from error
        return "Restored. Unfinished work is held for an admin to look at in Settings."
