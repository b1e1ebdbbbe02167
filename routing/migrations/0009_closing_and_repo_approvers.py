"""Failed work can be closed, and a plan is decided by whoever approves its repo at the click."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0008_person_github_login"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="approval",
            name="named_approvers",
        ),
        migrations.AddField(
            model_name="approval",
            name="closed_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="approval",
            name="closed_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="routing.person",
            ),
        ),
        migrations.AddField(
            model_name="approval",
            name="closing_note",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="approval",
            name="repo",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="routing.repo",
            ),
        ),
        migrations.AddField(
            model_name="effect",
            name="can_retry",
            field=models.BooleanField(default=True),
        ),
    ]
