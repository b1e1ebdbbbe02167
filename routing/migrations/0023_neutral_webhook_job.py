from django.apps.registry import Apps
from django.db import migrations


def rename_job_kind(apps: Apps, schema_editor: object) -> None:
    jobs = apps.get_model("routing", "Job").objects
    jobs.filter(kind="clickup.revive").update(kind="tracker.revive_webhook")


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0022_plain_stored_names"),
    ]

    operations = [migrations.RunPython(rename_job_kind)]
