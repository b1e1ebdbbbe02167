from typing import Any

from django.db import migrations, models


def fill_new_fields(apps: Any, schema_editor: Any) -> None:
    messages = apps.get_model("routing", "Message").objects
    # Talk that got no reply has followed its edits. What an edited request says now is not known.
    talk = messages.filter(retracted=True, handled=True).exclude(
        decisions__outcome__in=["reply", "act", "confirm", "approval", "refuse"]
    )
    talk.update(edited_text=models.F("text"))
    by_apps = messages.filter(
        author__identities__source="slack", author__identities__external_id__regex="^[AB]"
    )
    by_apps.update(from_app=True)


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0012_tracker_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="attachments",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="message",
            name="edited_text",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="message",
            name="from_app",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(fill_new_fields, migrations.RunPython.noop),
    ]
