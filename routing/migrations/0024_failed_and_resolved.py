from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Value
from django.db.models.functions import Replace


def rename(apps: Apps, schema_editor: object) -> None:
    events, replies, notices = (
        apps.get_model("routing", name).objects for name in ("AuditEvent", "Reply", "Notice")
    )
    events.filter(name="effect.settled").update(name="effect.resolved")
    replies.filter(name="settled").update(name="resolved")
    notices.filter(key__startswith="set-aside:").update(
        key=Replace("key", Value("set-aside:"), Value("job-failed:")),
        text="Some work kept failing, so Relay has stopped trying.",
    )


class Migration(migrations.Migration):
    dependencies = [("routing", "0023_neutral_webhook_job")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("failed", "Failed"),
                ],
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.RunPython(rename),
    ]
