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
from routing.pipeline.reading import Names
from routing.services import claude
from routing.understand import readers
from routing.understand.evaluation import files, report
from routing.understand.flat import Reader
from routing.understand.types import ReaderInput, Turn, Vocabulary

PURPOSE = "eval"


class Command(WorkspaceCommand):
    help = (
        "Score the workspace's model on labelled messages: CSV or JSON Lines with text and intent."
    )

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
            rows = files.read_file(file, longest_text=settings.MESSAGE_LENGTH_LIMIT)
        except files.BadFile as error:
            raise CommandError(f"Cannot score {file}.\n{error}") from error
        client = None if built_in else claude.client(workspace, purpose=PURPOSE, message=None)
        calls = workspace.model_calls.filter(purpose=PURPOSE, created_at__gte=timezone.now())
        reader, vocabulary = readers.for_workspace(workspace, client), Names(workspace).vocabulary
        try:
            readers.warm(workspace)
            progress = tqdm(rows, unit=" messages", leave=False)
            results = [_read(row, reader, vocabulary) for row in progress]
        except ServiceError as error:
            raise CommandError(str(error)) from error
        cost = calls.aggregate(total=Sum("cost", default=Decimal(0)))["total"]
        summary = report.summarise(results, threshold=workspace.threshold, cost=cost)
        self.stdout.write(json.dumps(summary) if as_json else report.as_text(summary))


def _read(row: files.Labelled, reader: Reader, vocabulary: Vocabulary) -> report.Result:
    text = clean(row.text).strip()
    addressed = (not row.thread or calls_relay(text)) if row.addressed is None else row.addressed
    request = ReaderInput(
        text=text,
        author=clean(row.author).strip(),
        addressed=addressed,
        thread=tuple(Turn(clean(turn.author), clean(turn.text)) for turn in row.thread),
        vocabulary=vocabulary,
    )
    started = perf_counter()
    reading = reader.read(request)
    return report.Result(
        row, reading, perf_counter() - started, may_ask=addressed or not row.thread
    )
