from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import OuterRef, Subquery


def read_notices(apps: Apps, editor: object) -> None:
    """Until now, a restore left only a notice."""
    notices = apps.get_model("routing", "Notice").objects.filter(
        workspace=OuterRef("pk"), key__startswith="restored:"
    )
    latest = notices.order_by("-created_at").values("created_at")[:1]
    apps.get_model("routing", "Workspace").objects.update(restored_at=Subquery(latest))


class Migration(migrations.Migration):
    dependencies = [("routing", "0013_message_attachments")]
    operations = [
        migrations.AddField(
            model_name="workspace",
            name="restored_at",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.RunPython(read_notices, migrations.RunPython.noop),
    ]
