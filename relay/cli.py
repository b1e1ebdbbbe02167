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
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "relay.settings")
    arguments = sys.argv[1:] or ["help"]
    try:
        django.setup()
        if arguments[0] not in UNPREPARED and not {"-h", "--help", "--version"} & set(arguments):
            from relay.ops.database import prepare

            prepare()
    except (ImproperlyConfigured, OperationalError, OSError) as error:
        sys.exit(f"Relay cannot start: {error}")
    execute_from_command_line(["relay", *arguments])
