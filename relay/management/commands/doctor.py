from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from relay.management.base import RelayCommand
from relay.ops import doctor
from routing.services.live_check import CheckStatus, LiveOptions
from routing.workspaces import live_checks


class Command(RelayCommand):
    help = "Check the database, broker, model, sandbox and connections, and say how to mend each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", metavar="SLUG", help="only this one's connections")
        parser.add_argument(
            "--live",
            action="store_true",
            help="use each connection as real work would: this sends a DM and costs a few cents",
        )
        parser.add_argument(
            "--ticket",
            action="store_true",
            help="with --live, also create, change and delete one ticket in each tracker",
        )
        parser.add_argument(
            "--dm", metavar="ID", help="with --live, the Slack member ID to send the DM to"
        )

    def handle(
        self, *, workspace: str | None, live: bool, ticket: bool, dm: str | None, **options: Any
    ) -> None:
        if (ticket or dm) and not live:
            raise CommandError("--ticket and --dm need --live.")
        if live:
            self.stdout.write(live_checks.heading())
        wanted = LiveOptions(dm_user=dm or "", may_write_ticket=ticket) if live else None
        broken = False
        for finding in doctor.examine(slug=workspace or "", live=wanted):
            self.stdout.write(str(finding))
            self.stdout.flush()
            broken |= finding.verdict is CheckStatus.FAILED
        if broken:
            raise CommandError("Something needs mending.")
