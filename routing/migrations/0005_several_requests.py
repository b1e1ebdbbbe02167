from django.db import migrations, models


def _choices(*values: str) -> list[tuple[str, str]]:
    return [(value, value) for value in values]


INTENTS = _choices("question", "code_task", "pm_action", "run_action", "chit_chat", "ignore")
ROUTES = _choices(
    "ignore", "clarify", "answer", "plan", "run_action", "pm_read", "pm_do", "pm_write"
)
KINDS = [
    ("request", "Request"),
    ("control", "Control"),
    ("refusal", "Not read"),
    ("aside", "Aside"),
]


class Migration(migrations.Migration):
    dependencies = [("routing", "0004_job_queued_at")]
    operations = [
        migrations.AddField("decision", "position", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField(
            "decision", "kind", models.CharField(choices=KINDS, default="request", max_length=10)
        ),
        migrations.AddField("decision", "other_changes", models.PositiveIntegerField(default=0)),
        migrations.AddField("decision", "waits", models.BooleanField(default=False)),
        migrations.AlterField(
            "decision",
            "message",
            models.ForeignKey(
                "routing.message", models.PROTECT, related_name="decisions", db_index=False
            ),
        ),
        migrations.AlterField("decision", "model", models.CharField(blank=True, max_length=100)),
        migrations.AlterField(
            "decision", "intent", models.CharField(blank=True, choices=INTENTS, max_length=12)
        ),
        migrations.AlterField("decision", "confidence", models.FloatField(blank=True, null=True)),
        migrations.AlterField(
            "decision", "route", models.CharField(blank=True, choices=ROUTES, max_length=12)
        ),
        migrations.AlterField(
            "decision", "rule", models.PositiveSmallIntegerField(blank=True, null=True)
        ),
        migrations.AddConstraint(
            "decision", models.UniqueConstraint(fields=("message", "position"), name="one_decision")
        ),
        migrations.AddField("message", "cancelled", models.BooleanField(default=False)),
        migrations.RenameField("message", "match", "matches"),
        migrations.AddField(
            "openquestion", "position", models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AlterField(
            "openquestion",
            "message",
            models.ForeignKey("routing.message", models.CASCADE, related_name="open_questions"),
        ),
        migrations.RemoveConstraint("reply", "one_reply"),
        migrations.AddField("reply", "position", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("reply", "held", models.BooleanField(default=False)),
        migrations.AddField(
            "reply",
            "part_of",
            models.ForeignKey(
                "routing.reply", models.CASCADE, blank=True, null=True, related_name="parts"
            ),
        ),
        migrations.AddConstraint(
            "reply",
            models.UniqueConstraint(fields=("message", "position", "name"), name="one_reply"),
        ),
    ]
