import gc
import sys
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from integrations.errors import ServiceError
from relay.management.base import WorkspaceCommand
from routing.models import Workspace
from routing.pipeline import dry_run


class Command(WorkspaceCommand):
    help = "Say what Relay would decide for each JSON line on standard input. Nothing is done."

    def handle(self, *, workspace: Workspace, **options: Any) -> None:
        dry_run.warm_up(workspace)
        gc.freeze()  # Or each full collection would walk all that was loaded.
        snapshot = dry_run.Snapshot(workspace)
        for line in sys.stdin.buffer:
            snapshot = dry_run.Snapshot(workspace) if snapshot.is_stale else snapshot
            answer = _answer(snapshot, line)
            self.stdout.write(to_json(answer, inf_nan_mode="null", ensure_ascii=True).decode())
            self.stdout.flush()


def _answer(snapshot: dry_run.Snapshot, line: bytes) -> dict[str, Any]:
    line_id = None
    try:
        text = line.decode("utf-8-sig")
        given = from_json(text)
        line_id = given.get("id") if isinstance(given, dict) else None
        parsed = dry_run.Line.model_validate_json(text)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'line'}: {problem['msg']}"
            for problem in error.errors()
        ]
        return {"id": line_id, "error": "; ".join(problems)}
    except ValueError as error:
        return {"id": line_id, "error": f"The line is not JSON in UTF-8: {error}"}
    try:
        return {"id": line_id, **dry_run.route(snapshot.workspace, parsed, snapshot=snapshot)}
    except ServiceError as error:
        return {"id": line_id, "error": str(error)}
