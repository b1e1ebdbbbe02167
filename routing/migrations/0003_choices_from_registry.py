from django.db import migrations, models

import routing.services.registry


class Migration(migrations.Migration):
    dependencies = [
        ("routing", "0002_search"),
    ]

    operations = [
        migrations.AlterField(
            model_name="channel",
            name="source",
            field=models.CharField(choices=routing.services.registry.source_choices, max_length=10),
        ),
        migrations.AlterField(
            model_name="connection",
            name="service",
            field=models.CharField(
                choices=routing.services.registry.service_choices, max_length=10
            ),
        ),
        migrations.AlterField(
            model_name="identity",
            name="source",
            field=models.CharField(choices=routing.services.registry.source_choices, max_length=10),
        ),
    ]
