import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from relay.management.base import RelayCommand
from relay.serve import become_server
from routing.workspaces import accounts


class Command(RelayCommand):
    help = "Serve the console and the hooks, with workers and Slack sockets."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--no-workers", action="store_true", help="Leave all jobs to `relay worker`."
        )

    def handle(self, *, host: str, port: int, no_workers: bool, **options: Any) -> None:
        host = _free_address(host, port)
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host) or (
            f"[{host}]" if ":" in host else host
        )
        greeting = f"Relay is serving at http://{shown}:{port}/\n"
        if path := accounts.setup_path():
            base = settings.RELAY_URL or f"http://{shown}:{port}"
            greeting += f"Make the first admin with this one-time link: {base}{path}\n"
        connection.close()
        become_server(host=host, port=port, with_workers=not no_workers, greeting=greeting)


def _free_address(host: str, port: int) -> str:
    """The host's address. Granian alone would quietly share a port with another Relay."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as trial:
            return trial.getsockname()[0]
    except (OSError, OverflowError) as error:
        raise CommandError(f"Relay cannot listen on {host}, port {port}: {error}") from error
