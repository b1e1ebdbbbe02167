from typing import Any

from relay.management.base import RelayCommand
from routing.workspaces import sample


class Command(RelayCommand):
    help = "Make the workspace `sample`, with two repos, five saved actions and a sample tracker."

    def handle(self, **options: Any) -> None:
        workspace = sample.create()
        self.stdout.write(f"The sample workspace is ready at /w/{workspace.slug}/try/")
