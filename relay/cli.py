"""The `relay` command: Relay's own commands, and Django's."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from relay import home, keys

# These must work whatever state the database and the key are in.
UNPREPARED = {
    *("check", "doctor", "dropcredentials", "help", "makemigrations", "migrate", "restore"),
    "showmigrations",
}
# These make no sense in a new home, so a mistaken RELAY_HOME must not become one.
NEED_DATA = {
    *("backup", "changepassword", "connect", "dropcredentials", "dumpdata", "eval", "log"),
    *("markrestored", "rotatekey", "route"),
}


def main() -> None:
    arguments = sys.argv[1:] or ["help"]
    set_up("help" if {"-h", "--help", "--version"} & set(arguments) else arguments[0])
    try:
        execute_from_command_line(["relay", *arguments])
    except OperationalError as error:
        if "--traceback" in arguments:
            raise
        sys.exit(f"Relay cannot use its database: {error}")


def set_up(command: str) -> None:
    """Start Django, and prepare as much of the home as the command needs."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "relay.settings")
    try:
        if command in NEED_DATA:
            _require_data()
        django.setup()
        if command not in UNPREPARED:
            from relay.ops.database import prepare

            prepare()
    except (ImproperlyConfigured, OperationalError, OSError) as error:
        sys.exit(f"Relay cannot start: {error}")


def _require_data() -> None:
    if not (keys.given("DATABASE_URL") or (home.path() / home.SQLITE_FILE).exists()):
        sys.exit(
            f"There is no Relay in {home.path()}. Set RELAY_HOME or DATABASE_URL as the server has"
            " it, or make a new one with `relay serve` or `relay sample`."
        )
