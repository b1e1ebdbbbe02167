from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("routing", "0006_understanding_version_2")]
    operations = [migrations.RemoveField("message", "answers")]
