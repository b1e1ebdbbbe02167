from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from routing.models import Workspace


class RelayCommand(BaseCommand):
    requires_system_checks: list[str] = []  # They load every page, which no command needs.
    suppressed_base_arguments = {"--version", "--verbosity", "--settings", "--pythonpath"}


class WorkspaceCommand(RelayCommand):
    """A command that takes --workspace. `handle` gets the row."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", required=True, metavar="SLUG")

    def execute(self, *arguments: Any, **options: Any) -> str | None:
        slug = options["workspace"]
        workspace = Workspace.objects.filter(slug__iexact=slug).first()
        if workspace is None:
            known = ", ".join(Workspace.objects.order_by("slug").values_list("slug", flat=True))
            hint = f"There are: {known}." if known else "`relay sample` makes one."
            raise CommandError(f"There is no workspace {slug!r}. {hint}")
        return super().execute(*arguments, **options | {"workspace": workspace})
