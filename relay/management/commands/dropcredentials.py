from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management import CommandError

from relay.management.base import RelayCommand
from relay.ops import credentials, database

QUESTION = (
    "This removes every connection and secret that the encryption key does not open, for good.\n"
    "Type yes if the right key is lost: "
)


class Command(RelayCommand):
    help = "After the encryption key is lost, remove the credentials that cannot be read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--yes", action="store_true", help="Do not ask first.")

    def handle(self, *, yes: bool, **options: Any) -> str:
        if not credentials.key_problem():
            return "The key opens all stored credentials, so nothing was removed."
        with suppress(EOFError):
            yes = yes or input(QUESTION).strip().lower() == "yes"
        if not yes:
            raise CommandError("Nothing was removed.")
        database.migrate()
        return "\n".join([*credentials.drop_unreadable(), "Relay can start again."])
