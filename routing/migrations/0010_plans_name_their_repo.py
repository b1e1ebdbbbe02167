"""Stored approvals and proposals name a repo, in place of a copy of its approvers."""

from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

BATCH = 1000


def upgrade(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    plans = apps.get_model("routing", "Approval").objects.filter(decision__route="plan")
    for repo in apps.get_model("routing", "Repo").objects.all():
        plans.filter(payload__repo_id=repo.pk).update(repo=repo)

    messages, last = apps.get_model("routing", "Message").objects, 0
    rows = messages.filter(matches__icontains="approver_ids").only("matches").order_by("pk")
    while batch := list(rows.filter(pk__gt=last)[:BATCH]):
        for message in batch:
            for match in message.matches:
                (match.get("proposal") or {}).pop("approver_ids", None)
        messages.bulk_update(batch, ["matches"])
        last = batch[-1].pk


class Migration(migrations.Migration):
    dependencies = [("routing", "0009_closing_and_repo_approvers")]
    operations = [migrations.RunPython(upgrade)]
