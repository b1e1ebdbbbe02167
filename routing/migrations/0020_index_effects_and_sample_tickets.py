from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0019_note_removed_words"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="effect",
            name="effect_ticket",
        ),
        migrations.AddIndex(
            model_name="effect",
            index=models.Index(fields=["workspace", "ticket", "state"], name="effect_ticket"),
        ),
        migrations.AddIndex(
            model_name="sampleticket",
            index=models.Index(fields=["workspace", "parent"], name="sample_parent"),
        ),
    ]
