from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Replace


def rename_job_kinds(apps: Apps, schema_editor: object) -> None:
    jobs = apps.get_model("routing", "Job").objects
    for subject in ("approval", "plan"):
        old, new = f"{subject}.carry_out", f"{subject}.execute"
        jobs.filter(kind=old).update(kind=new, key=Replace("key", Value(old), Value(new)))


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0021_reply_key"),
    ]

    operations = [
        migrations.RenameField(model_name="run", old_name="settlement", new_name="resolution"),
        migrations.RunPython(rename_job_kinds),
    ]
