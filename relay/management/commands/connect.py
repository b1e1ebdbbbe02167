import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from integrations.errors import ServiceError
from relay.management.base import WorkspaceCommand
from routing.models import Workspace
from routing.services import registry


class Command(WorkspaceCommand):
    help = "Check and store a connection, with credentials from the environment."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        names = [service.name for service in registry.all_services() if service.settings_path]
        parser.add_argument("service", type=str.lower, choices=names)

    def handle(self, *, workspace: Workspace, service: str, **options: Any) -> str:
        try:
            return registry.get(service).connect_from_environment(workspace, os.environ)
        except ServiceError as error:
            raise CommandError(error) from error
