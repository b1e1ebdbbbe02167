import os
import sys
from typing import Any

from relay.management.base import WorkspaceCommand
from routing.models import Workspace
from routing.reports import export


class Command(WorkspaceCommand):
    help = "Print the workspace's decisions as JSON Lines, oldest first."

    def handle(self, *, workspace: Workspace, **options: Any) -> None:
        try:
            for line in export.history(workspace):
                self.stdout.write(line)
            self.stdout.flush()
        except BrokenPipeError:  # As in `relay log | head`. Python would flush again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
