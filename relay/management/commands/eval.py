import json
from argparse import ArgumentParser
from decimal import Decimal
from pathlib import Path
from time import perf_counter
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db.models import Sum
from django.utils import timezone
from tqdm import tqdm

from integrations.errors import ServiceError
from relay.management.base import WorkspaceCommand
from routing.conversations.text import calls_relay, clean
from routing.models import Workspace
from routing.pipeline import dry_run
from routing.services import claude
from routing.understand import readers
from routing.understand.evaluation import files, report
from routing.understand.evaluation.requests import Routed, grade
from routing.understand.types import Reader
from routing.workspaces.actions.parameters import BRANCH, Parameter

PURPOSE = "eval"


class Command(WorkspaceCommand):
    help = "Score Relay on labelled messages: CSV or JSON Lines with text, and intent or want."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--workspace", metavar="SLUG", help="needed if there are several")
        parser.add_argument("--built-in", action="store_true", help="leave Claude out")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")

    def execute(self, *arguments: Any, **options: Any) -> str | None:
        slugs = list(Workspace.objects.order_by("slug").values_list("slug", flat=True))
        if not options["workspace"] and len(slugs) != 1:
            hint = f"Pick one with --workspace: {', '.join(slugs)}."
            raise CommandError(
                hint if slugs else "There is no workspace. `relay sample` makes one."
            )
        return super().execute(
            *arguments, **options | {"workspace": options["workspace"] or slugs[0]}
        )

    def handle(
        self, *, workspace: Workspace, file: Path, built_in: bool, as_json: bool, **options: Any
    ) -> None:
        try:
            rows = files.read_file(file, max_length=settings.MAX_MESSAGE_LENGTH)
        except files.BadFile as error:
            raise CommandError(f"Cannot score {file}.\n{error}") from error
        client = None if built_in else claude.client(workspace, purpose=PURPOSE, message=None)
        calls = workspace.model_calls.filter(purpose=PURPOSE, created_at__gte=timezone.now())
        reader, defaults = readers.for_workspace(workspace, client), _defaults(workspace)
        dry_run.warm_up(workspace)
        try:
            progress = tqdm(rows, unit=" messages", leave=False)
            results = [_score(workspace, row, reader, defaults) for row in progress]
        except ServiceError as error:
            raise CommandError(str(error)) from error
        cost = calls.aggregate(total=Sum("cost", default=Decimal(0)))["total"]
        summary = report.summarise(results, threshold=workspace.threshold, cost=cost)
        self.stdout.write(json.dumps(summary) if as_json else report.as_text(summary))


def _score(
    workspace: Workspace, row: files.Labelled, reader: Reader, defaults: dict[str, Routed]
) -> report.Result:
    addressed = row.addressed
    if addressed is None:
        addressed = not row.thread or calls_relay(clean(row.text))
    line = dry_run.Line(
        text=row.text.strip(),
        author=row.author.strip(),
        addressed=addressed,
        thread=[dry_run.GivenTurn(author=turn.author, text=turn.text) for turn in row.thread],
    )
    started = perf_counter()
    found = dry_run.read_with(reader, workspace, line)
    seconds, graded = perf_counter() - started, None
    if row.want:
        routed = dry_run.route(workspace, line, found)
        today = timezone.localdate()
        graded = grade(row.want, routed, defaults=defaults, today=today)
    return report.Result(row, found, seconds, addressed or not row.thread, graded)


def _defaults(workspace: Workspace) -> dict[str, Routed]:
    return {
        action.name: {
            "repo": action.repo.name if action.repo else "",
            "parameters": {one.name: one.default for one in Parameter.all(action.parameters)}
            | ({BRANCH: action.repo.default_branch} if action.repo else {}),
        }
        for action in workspace.actions.select_related("repo")
    }
