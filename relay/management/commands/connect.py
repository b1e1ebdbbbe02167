import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from integrations.errors import ServiceError
from relay.management.base import WorkspaceCommand
from routing.models import Workspace
from routing.workspaces import services


class Command(WorkspaceCommand):
    help = "Check and store a connection, with credentials from the environment."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("service", type=str.lower, choices=list(map(str, services.MODULES)))

    def handle(self, *, workspace: Workspace, service: str, **options: Any) -> str:
        connector = services.connector(service)
        try:
            return connector.connect_from_environment(workspace, service, os.environ)
        except ServiceError as error:
            raise CommandError(error) from error
