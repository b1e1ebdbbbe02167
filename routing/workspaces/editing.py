"""Making a workspace, and changing its plain settings."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from routing import audit
from routing.models import Channel, Person, User, Workspace
from routing.workspaces import members
from routing.workspaces.roles import Role


@transaction.atomic
def create_workspace(*, name: str, slug: str, founder: User) -> Workspace:
    workspace = Workspace.objects.create(name=name, slug=slug)
    person = members.add(founder, workspace, list(Role), actor=None)
    audit.record("workspace.created", workspace=workspace, actor=person, subject=workspace)
    return workspace


def change(row: Workspace | Channel, values: Mapping[str, Any], *, actor: Person) -> None:
    """Store these fields alone, so that what someone else has just changed stays changed."""
    with audit.tracking(row, f"{row._meta.model_name}.changed", actor=actor):
        type(row).objects.filter(pk=row.pk).update(**values)
