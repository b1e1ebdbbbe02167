"""What was understood of a message becomes a list of requests, each with its answers."""

from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ASKED = "asked: "
BATCH = 1000


def upgrade(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    messages = apps.get_model("routing", "Message").objects
    decisions = apps.get_model("routing", "Decision").objects
    rows = messages.exclude(understanding__isnull=True, matches__isnull=True).order_by("pk")
    last = 0
    while batch := list(rows.filter(pk__gt=last)[:BATCH]):
        for message in batch:
            if message.matches is not None:
                message.matches = [message.matches] if message.matches else []
            if message.understanding:
                undone = message.answers.get("undo")
                target = decisions.filter(message=undone).first() if undone else None
                message.understanding = _version_2(message, target and target.pk)
        messages.bulk_update(batch, ["understanding", "matches"])
        last = batch[-1].pk
    # These were logged as questions, which they were not. What was logged of them stays.
    decisions.filter(model="none").update(kind="refusal")
    decisions.filter(model="keyword", intent="question").update(kind="control")
    # A control that was cut short is not taken up again: its words may mean something else by now.
    messages.filter(handled=False, decisions__kind="control").update(handled=True)


def _version_2(message: Any, undone: int | None) -> dict[str, Any]:
    request = dict(message.understanding)
    whole = {name: request.pop(name) for name in ("model", "to_relay", "note") if name in request}
    request.pop("version", None)
    answers = {key: said for key, said in message.answers.items() if key not in ("tap", "undo")}
    request["answers"] = {key: said for key, said in answers.items() if not key.startswith(ASKED)}
    request["clarifications"] = [
        [key.removeprefix(ASKED), said] for key, said in answers.items() if key.startswith(ASKED)
    ]
    if undone:
        request["operations"] = [{"kind": "undo_changes", "decision_id": undone}]
    return {"version": 2, **whole, "requests": [request], "not_done": []}


class Migration(migrations.Migration):
    dependencies = [("routing", "0005_several_requests")]
    operations = [migrations.RunPython(upgrade)]
