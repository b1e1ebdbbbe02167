import uuid
from decimal import Decimal

import django.contrib.auth.models
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import routing.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Channel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("slack", "Slack"),
                            ("linear", "Linear"),
                            ("clickup", "ClickUp"),
                            ("try", "Try"),
                        ],
                        max_length=10,
                    ),
                ),
                ("external_id", models.CharField(max_length=100)),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("public", "Public channel"),
                            ("private", "Private channel"),
                            ("direct", "Direct message"),
                            ("group", "Group message"),
                        ],
                        default="public",
                        max_length=10,
                    ),
                ),
                (
                    "shared",
                    models.BooleanField(default=False, verbose_name="shared with another company"),
                ),
                ("checked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[("live", "Live"), ("watch", "Watch only"), ("paused", "Paused")],
                        default="live",
                        max_length=10,
                    ),
                ),
                (
                    "open_for_reads",
                    models.BooleanField(default=False, verbose_name="outsiders may read here"),
                ),
                ("default_tracker", models.CharField(blank=True, max_length=10)),
                (
                    "default_team",
                    models.CharField(
                        blank=True, max_length=100, verbose_name="default team or list"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "mode",
                    models.CharField(
                        choices=[("live", "Live"), ("watch", "Watch only"), ("paused", "Paused")],
                        default="live",
                        max_length=10,
                    ),
                ),
                (
                    "threshold",
                    models.FloatField(
                        default=0.6,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="ask when unsure",
                    ),
                ),
                (
                    "approval_hours",
                    models.PositiveIntegerField(
                        default=72,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2160),
                        ],
                        verbose_name="approvals expire after (hours)",
                    ),
                ),
                (
                    "needs_second_person",
                    models.BooleanField(default=True, verbose_name="needs a second person"),
                ),
                (
                    "retention_days",
                    models.PositiveIntegerField(
                        default=90,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                        verbose_name="keep message text for (days)",
                    ),
                ),
                (
                    "daily_spend_cap",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("20"),
                        max_digits=8,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="daily spending cap (US$)",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "verbose_name": "user",
                "verbose_name_plural": "users",
                "abstract": False,
            },
            managers=[
                ("objects", django.contrib.auth.models.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "mode",
                    models.CharField(
                        choices=[("live", "Live"), ("watch", "Watch only"), ("paused", "Paused")],
                        default="live",
                        max_length=10,
                    ),
                ),
                ("model", models.CharField(max_length=100)),
                ("to_relay", models.FloatField(default=1)),
                ("ticket", models.CharField(blank=True, max_length=100)),
                ("action", models.CharField(blank=True, max_length=100)),
                ("repo", models.CharField(blank=True, max_length=100)),
                ("understand_ms", models.PositiveIntegerField(default=0)),
                ("match_ms", models.PositiveIntegerField(default=0)),
                (
                    "intent",
                    models.CharField(
                        choices=[
                            ("question", "question"),
                            ("code_task", "code_task"),
                            ("pm_action", "pm_action"),
                            ("run_action", "run_action"),
                            ("chit_chat", "chit_chat"),
                            ("ignore", "ignore"),
                        ],
                        max_length=12,
                    ),
                ),
                ("confidence", models.FloatField()),
                ("addressed", models.BooleanField(default=True)),
                ("in_thread", models.BooleanField(default=False)),
                ("clarifying_question", models.BooleanField(default=False)),
                ("needs_repo", models.BooleanField(default=False)),
                ("repo_matched", models.BooleanField(default=False)),
                ("action_matched", models.BooleanField(default=False)),
                ("own_connection", models.BooleanField(default=False)),
                ("changes", models.PositiveIntegerField(default=0)),
                ("deletes", models.PositiveIntegerField(default=0)),
                ("outsider", models.BooleanField(default=False)),
                ("channel_open", models.BooleanField(default=False)),
                ("action_allowed", models.BooleanField(default=True)),
                ("action_needs_approval", models.BooleanField(default=False)),
                ("others_spoke", models.BooleanField(default=False)),
                ("late", models.BooleanField(default=False)),
                ("stated", models.BooleanField(default=True)),
                ("threshold", models.FloatField()),
                (
                    "route",
                    models.CharField(
                        choices=[
                            ("ignore", "ignore"),
                            ("clarify", "clarify"),
                            ("answer", "answer"),
                            ("plan", "plan"),
                            ("run_action", "run_action"),
                            ("pm_read", "pm_read"),
                            ("pm_do", "pm_do"),
                            ("pm_write", "pm_write"),
                        ],
                        max_length=12,
                    ),
                ),
                ("rule", models.PositiveSmallIntegerField()),
                ("guard", models.CharField(blank=True, max_length=30)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("silence", "silence"),
                            ("reply", "reply"),
                            ("act", "act"),
                            ("confirm", "confirm"),
                            ("approval", "approval"),
                            ("refuse", "refuse"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.CharField(max_length=200)),
                (
                    "channel",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="routing.channel",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Effect",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Not sent yet"),
                            ("sending", "Under way"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("unknown", "Outcome unknown"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(blank=True, null=True)),
                ("name", models.CharField(max_length=100)),
                ("ticket", models.CharField(blank=True, max_length=100)),
                ("summary", models.TextField(blank=True)),
                ("result", models.JSONField(blank=True, default=dict)),
                (
                    "decision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="effects",
                        to="routing.decision",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="effects",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=100)),
                ("sent_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("url", models.CharField(blank=True, max_length=500)),
                ("addressed", models.BooleanField(default=False)),
                ("outsider", models.BooleanField(default=False)),
                ("late", models.BooleanField(default=False)),
                ("private", models.BooleanField(default=False)),
                ("handled", models.BooleanField(default=False)),
                ("retracted", models.BooleanField(default=False)),
                ("erased", models.BooleanField(default=False)),
                ("text", models.TextField(blank=True)),
                ("mentions", models.JSONField(blank=True, default=dict)),
                ("understanding", models.JSONField(blank=True, null=True)),
                ("answers", models.JSONField(blank=True, default=dict)),
                ("match", models.JSONField(blank=True, null=True)),
                (
                    "completes",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="routing.message",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="message",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="decision",
                to="routing.message",
            ),
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                ("is_admin", models.BooleanField(default=False, verbose_name="admin")),
                ("is_approver", models.BooleanField(default=False, verbose_name="approver")),
                ("is_support", models.BooleanField(default=False, verbose_name="support")),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="people",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="people",
                        to="routing.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "people",
            },
        ),
        migrations.AddField(
            model_name="message",
            name="author",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="messages",
                to="routing.person",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="on_behalf_of",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="routing.person",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="author",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="decisions",
                to="routing.person",
            ),
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "service",
                    models.CharField(
                        choices=[
                            ("slack", "Slack"),
                            ("claude", "Claude"),
                            ("linear", "Linear"),
                            ("clickup", "ClickUp"),
                            ("github", "GitHub"),
                            ("sample", "Sample tracker"),
                        ],
                        max_length=10,
                    ),
                ),
                ("account", models.CharField(blank=True, max_length=200)),
                (
                    "secrets",
                    routing.models.fields.SecretsField(blank=True, default=dict, editable=False),
                ),
                ("config", models.JSONField(blank=True, default=dict)),
                ("problem", models.TextField(blank=True)),
                ("checked_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="connections",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="connections",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Repo",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.-]*\\Z", "Use letters, digits, dots and dashes."
                            )
                        ],
                    ),
                ),
                ("aliases", models.JSONField(blank=True, default=list)),
                ("url", models.CharField(max_length=500, verbose_name="HTTPS URL or local path")),
                ("may_be_private", models.BooleanField(default=False, editable=False)),
                (
                    "github",
                    models.CharField(
                        blank=True, max_length=140, verbose_name="on GitHub as (owner/name)"
                    ),
                ),
                ("check_command", models.JSONField(blank=True, default=list)),
                ("check_dependencies", models.JSONField(blank=True, default=list)),
                (
                    "allow_ci",
                    models.BooleanField(default=False, verbose_name="let Relay's commits start CI"),
                ),
                ("default_branch", models.CharField(blank=True, editable=False, max_length=255)),
                ("fetched_at", models.DateTimeField(blank=True, editable=False, null=True)),
                ("fetch_error", models.TextField(blank=True, editable=False)),
                (
                    "approvers",
                    models.ManyToManyField(blank=True, related_name="+", to="routing.person"),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="repos",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="channel",
            name="default_repo",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to="routing.repo",
            ),
        ),
        migrations.CreateModel(
            name="SavedAction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("aliases", models.JSONField(blank=True, default=list)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("build", "Build"),
                            ("check", "Check"),
                            ("upload", "Upload"),
                            ("ship", "Ship"),
                            ("release", "Release"),
                        ],
                        max_length=10,
                    ),
                ),
                ("parameters", models.JSONField(blank=True, default=list)),
                ("needs_approval", models.BooleanField(blank=True, null=True)),
                (
                    "timeout",
                    models.PositiveIntegerField(
                        default=900,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                        verbose_name="timeout (seconds)",
                    ),
                ),
                ("limited_to_people", models.BooleanField(default=False, editable=False)),
                ("limited_to_channels", models.BooleanField(default=False, editable=False)),
                (
                    "runner",
                    models.CharField(
                        choices=[
                            ("command", "Command"),
                            ("github", "GitHub Actions workflow"),
                            ("webhook", "Signed webhook"),
                        ],
                        default="command",
                        max_length=10,
                    ),
                ),
                ("command", models.JSONField(blank=True, default=list)),
                ("directory", models.CharField(blank=True, max_length=500, verbose_name="folder")),
                (
                    "workflow",
                    models.CharField(blank=True, max_length=200, verbose_name="workflow file"),
                ),
                (
                    "allow_private",
                    models.BooleanField(
                        default=False, verbose_name="allow a private address or plain HTTP"
                    ),
                ),
                (
                    "secrets",
                    routing.models.fields.SecretsField(blank=True, default=dict, editable=False),
                ),
                (
                    "channels",
                    models.ManyToManyField(blank=True, related_name="+", to="routing.channel"),
                ),
                (
                    "other_repos",
                    models.ManyToManyField(
                        blank=True, related_name="other_actions", to="routing.repo"
                    ),
                ),
                (
                    "people",
                    models.ManyToManyField(blank=True, related_name="+", to="routing.person"),
                ),
                (
                    "repo",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="actions",
                        to="routing.repo",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="actions",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SocketPresence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("heard_at", models.DateTimeField()),
                (
                    "connection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="presence",
                        to="routing.connection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Thread",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(blank=True, max_length=100)),
                ("muted", models.BooleanField(default=False)),
                ("ticket", models.CharField(blank=True, max_length=100)),
                (
                    "channel",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="threads",
                        to="routing.channel",
                    ),
                ),
                (
                    "repo",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="routing.repo",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="threads",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="thread",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="routing.thread",
            ),
        ),
        migrations.CreateModel(
            name="SampleTicket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=40)),
                ("key", models.CharField(max_length=20)),
                ("parent", models.CharField(blank=True, max_length=40)),
                ("record", models.JSONField()),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("fingerprint", models.CharField(max_length=64)),
                ("parameters", models.JSONField(blank=True, default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("not_started", "Not started"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("timed_out", "Timed out"),
                            ("cancelled", "Cancelled"),
                            ("unknown", "Outcome unknown"),
                        ],
                        default="queued",
                        max_length=12,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("deadline", models.DateTimeField(blank=True, null=True)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
                ("cancelled_at", models.DateTimeField(blank=True, null=True)),
                ("holds", models.BooleanField(default=False)),
                ("settlement", models.CharField(blank=True, max_length=300)),
                ("commit", models.CharField(blank=True, max_length=64)),
                ("github_repo", models.CharField(blank=True, max_length=200)),
                ("github_run", models.BigIntegerField(blank=True, null=True)),
                ("url", models.CharField(blank=True, max_length=500)),
                ("summary", models.TextField(blank=True)),
                ("output", models.TextField(blank=True)),
                (
                    "cancelled_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="routing.decision",
                    ),
                ),
                (
                    "effect",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="routing.effect",
                    ),
                ),
                (
                    "repo",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="routing.repo",
                    ),
                ),
                (
                    "action",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="routing.savedaction",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Not sent yet"),
                            ("sending", "Under way"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("unknown", "Outcome unknown"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(blank=True, null=True)),
                ("name", models.CharField(max_length=100)),
                ("text", models.TextField(blank=True)),
                ("buttons", models.JSONField(blank=True, default=list)),
                ("mentions", models.JSONField(blank=True, default=list)),
                ("correctable", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=1)),
                ("posted_revision", models.PositiveIntegerField(default=0)),
                ("posted_id", models.CharField(blank=True, max_length=200)),
                (
                    "message",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="routing.message",
                    ),
                ),
                (
                    "recipient",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="private_replies",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="routing.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "replies",
            },
        ),
        migrations.CreateModel(
            name="OpenQuestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.JSONField()),
                ("tries", models.PositiveSmallIntegerField(default=1)),
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="open_question",
                        to="routing.message",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OneTimeLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("setup", "Set-up"),
                            ("invite", "Invite"),
                            ("reset", "Password reset"),
                            ("signin", "Sign-in"),
                        ],
                        max_length=10,
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("roles", models.JSONField(blank=True, default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                (
                    "issued_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="one_time_links",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("text", models.TextField()),
                ("path", models.CharField(blank=True, max_length=300)),
                ("dismissed", models.BooleanField(default=False)),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("purpose", models.CharField(max_length=20)),
                ("model", models.CharField(max_length=100)),
                ("input_tokens", models.PositiveIntegerField()),
                ("output_tokens", models.PositiveIntegerField()),
                (
                    "cost",
                    models.DecimalField(decimal_places=8, max_digits=14, verbose_name="cost (US$)"),
                ),
                (
                    "message",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="model_calls",
                        to="routing.message",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="model_calls",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="routing.workspace",
            ),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=50)),
                ("subject", models.BigIntegerField(default=0)),
                ("arguments", models.JSONField(blank=True, default=dict, editable=False)),
                ("queue", models.CharField(max_length=10)),
                ("key", models.CharField(max_length=300)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Set aside"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("run_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("lease", models.CharField(blank=True, max_length=32)),
                ("lease_until", models.DateTimeField(blank=True, null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "message",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="routing.message",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("slack", "Slack"),
                            ("linear", "Linear"),
                            ("clickup", "ClickUp"),
                            ("try", "Try"),
                        ],
                        max_length=10,
                    ),
                ),
                ("external_id", models.CharField(max_length=100)),
                ("email", models.EmailField(blank=True, max_length=254)),
                (
                    "standing",
                    models.CharField(
                        choices=[
                            ("member", "Full member"),
                            ("guest", "Guest"),
                            ("external", "From another company"),
                            ("deactivated", "Deactivated"),
                            ("unknown", "Could not be looked up"),
                        ],
                        default="unknown",
                        max_length=12,
                    ),
                ),
                ("checked_at", models.DateTimeField(blank=True, null=True)),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to="routing.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "identities",
            },
        ),
        migrations.CreateModel(
            name="Head",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("training", "Training"),
                            ("failed", "Failed"),
                            ("preview", "Not in use yet"),
                            ("active", "In use"),
                            ("retired", "Used before"),
                        ],
                        default="training",
                        max_length=10,
                    ),
                ),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lessons", models.JSONField(default=dict)),
                ("compared", models.PositiveIntegerField(default=0)),
                ("changes", models.JSONField(default=list)),
                ("problem", models.TextField(blank=True)),
                (
                    "made_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="heads",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("note", models.TextField(blank=True)),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="routing.decision",
                    ),
                ),
                (
                    "raised_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "resolved_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="workspace",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="decisions",
                to="routing.workspace",
            ),
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "intent",
                    models.CharField(
                        choices=[
                            ("question", "question"),
                            ("code_task", "code_task"),
                            ("pm_action", "pm_action"),
                            ("run_action", "run_action"),
                            ("chit_chat", "chit_chat"),
                            ("ignore", "ignore"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                        ],
                        default="proposed",
                        max_length=10,
                    ),
                ),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "decision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="correction",
                        to="routing.decision",
                    ),
                ),
                (
                    "made_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "reviewed_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="channel",
            name="workspace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="channels",
                to="routing.workspace",
            ),
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=50)),
                ("subject", models.CharField(blank=True, max_length=200)),
                ("changes", models.JSONField(blank=True, default=dict)),
                (
                    "decision",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_events",
                        to="routing.decision",
                    ),
                ),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="audit_events",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("title", models.TextField()),
                ("details", models.TextField(blank=True)),
                ("payload", models.JSONField(default=dict, editable=False)),
                ("needs_approver", models.BooleanField(default=True)),
                ("consented", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "decision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approvals",
                        to="routing.decision",
                    ),
                ),
                (
                    "approved_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "consent_from",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="routing.person",
                    ),
                ),
                (
                    "named_approvers",
                    models.ManyToManyField(blank=True, related_name="+", to="routing.person"),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approvals",
                        to="routing.workspace",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="thread",
            constraint=models.UniqueConstraint(
                fields=("channel", "external_id"), name="one_thread"
            ),
        ),
        migrations.AddConstraint(
            model_name="savedaction",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_action"),
        ),
        migrations.AddConstraint(
            model_name="sampleticket",
            constraint=models.UniqueConstraint(
                fields=("workspace", "external_id"), name="one_sample_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="sampleticket",
            constraint=models.UniqueConstraint(fields=("workspace", "key"), name="one_sample_key"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")),
                fields=("action",),
                name="one_run_at_a_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="repo",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_repo"),
        ),
        migrations.AddConstraint(
            model_name="reply",
            constraint=models.UniqueConstraint(fields=("message", "name"), name="one_reply"),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.UniqueConstraint(
                fields=("workspace", "user"), name="one_person_per_user"
            ),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(fields=("workspace", "key"), name="one_notice"),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(
                fields=["workspace", "created_at"], name="routing_mod_workspa_6b8b13_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["author", "sent_at"], name="routing_mes_author__09b0d7_idx"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                fields=("thread", "external_id"), name="one_message"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["state", "queue", "run_at"], name="routing_job_state_edde6f_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["key", "state"], name="routing_job_key_24a01e_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("message__isnull", False)),
                fields=["message"],
                name="job_message",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "running")),
                fields=("key",),
                name="one_running_job_per_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(
                fields=("workspace", "source", "external_id"), name="one_identity"
            ),
        ),
        migrations.AddConstraint(
            model_name="head",
            constraint=models.UniqueConstraint(
                fields=("workspace", "number"), name="one_head_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="head",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "active")),
                fields=("workspace",),
                name="one_active_head",
            ),
        ),
        migrations.AddIndex(
            model_name="effect",
            index=models.Index(
                condition=models.Q(("ticket__gt", "")),
                fields=["workspace", "ticket"],
                name="effect_ticket",
            ),
        ),
        migrations.AddConstraint(
            model_name="effect",
            constraint=models.UniqueConstraint(fields=("decision", "name"), name="one_effect"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["workspace", "created_at"], name="decision_time"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["workspace", "confidence"], name="decision_confidence"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["workspace", "route", "created_at"], name="decision_route"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                fields=["workspace", "intent", "created_at"], name="decision_intent"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["workspace", "rule", "created_at"], name="decision_rule"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                fields=["workspace", "outcome", "created_at"], name="decision_outcome"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["workspace", "model", "created_at"], name="decision_model"),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                fields=["workspace", "channel", "created_at"], name="decision_channel"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                fields=["workspace", "author", "created_at"], name="decision_author"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("guard", ""), _negated=True),
                fields=["workspace", "guard", "created_at"],
                name="decision_guard",
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("action", ""), _negated=True),
                fields=["workspace", "action", "created_at"],
                name="decision_action",
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(
                condition=models.Q(("ticket", ""), _negated=True),
                fields=["workspace", "ticket", "created_at"],
                name="decision_ticket",
            ),
        ),
        migrations.AddConstraint(
            model_name="connection",
            constraint=models.UniqueConstraint(
                condition=models.Q(("owner", None)),
                fields=("workspace", "service"),
                name="one_connection_per_service",
            ),
        ),
        migrations.AddConstraint(
            model_name="connection",
            constraint=models.UniqueConstraint(
                fields=("owner", "service"), name="one_own_connection"
            ),
        ),
        migrations.AddConstraint(
            model_name="channel",
            constraint=models.UniqueConstraint(
                fields=("workspace", "source", "external_id"), name="one_channel"
            ),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(
                fields=["workspace", "state"], name="routing_app_workspa_9c57ac_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(
                fields=["workspace", "decided_at"], name="routing_app_workspa_ace471_idx"
            ),
        ),
    ]
