from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0016_effect_state_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="completes_position",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
