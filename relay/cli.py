"""The `relay` command: Relay's own commands, and Django's."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

# These must work whatever state the database is in.
UNPREPARED = {"check", "doctor", "help", "makemigrations", "migrate", "restore", "showmigrations"}


def main() -> None:
    arguments = sys.argv[1:] or ["help"]
    set_up("help" if {"-h", "--help", "--version"} & set(arguments) else arguments[0])
    execute_from_command_line(["relay", *arguments])


def set_up(command: str) -> None:
    """Start Django, and prepare as much of the home as the command needs."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "relay.settings")
    try:
        django.setup()
        if command not in UNPREPARED:
            from relay.ops.database import prepare

            prepare()
    except (ImproperlyConfigured, OperationalError, OSError) as error:
        sys.exit(f"Relay cannot start: {error}")
