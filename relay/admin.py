"""Django's admin, for superusers. Settings can be edited; the record of what happened cannot."""

from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from relay.pages.merging import MergingForm
from routing import audit
from routing.models import (
    Approval,
    Channel,
    Connection,
    Decision,
    Person,
    Repo,
    SavedAction,
    User,
    Workspace,
)
from routing.workspaces import members, onetime, roles

MAX_COLUMNS = 8
NAMED = (Workspace, Person, Channel, Repo, SavedAction, User)  # Other rows go by their ids.

admin.site.site_header = admin.site.site_title = "Relay"
admin.site.has_permission = lambda request: request.user.is_superuser  # type: ignore[method-assign]
admin.site.enable_nav_sidebar = False  # The lists need the width.
admin.site.unregister(Group)


class UserForm(MergingForm, UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        if not (data.get("is_superuser") and data.get("is_active")):
            superusers = User.objects.filter(is_superuser=True, is_active=True)
            # Locked, so that two superusers cannot demote each other at the same moment.
            if list(superusers.select_for_update()) == [self.instance]:
                raise forms.ValidationError("This is the last superuser. Make another one first.")
        return super().clean()


@admin.register(User)
class UserAdmin(DjangoUserAdmin):
    form = UserForm
    list_display = ["username", "first_name", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]
    readonly_fields = ["new_password", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "new_password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["is_active", "is_superuser", "last_login", "date_joined"]}),
    ]

    @admin.display(description="Password")
    def new_password(self, user: User) -> str:
        url = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html('<a href="{}">Set a new one</a>', url)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """A superuser must be demoted first, which checks that another remains."""
        return not (obj and obj.is_superuser)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        if change and {"is_active", "is_superuser"} & set(form.changed_data):
            onetime.revoke_all(obj.people.all())
        super().save_model(request, obj, form, change)


class ReadOnlyAdmin(admin.ModelAdmin):
    """Leaves out long text and JSON. Secrets are kept there, and so are people's private words."""

    show_full_result_count = False
    columns: tuple[str, ...] = ()  # Empty: the first fields.
    filters: tuple[str, ...] = ()
    page = ""  # The row's page in the console, under its workspace's address.

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [field.name for field in self._shown()]

    def get_list_display(self, request: HttpRequest) -> Any:
        first = [
            field.name if field.related_model in NAMED else field.attname
            for field in self._shown()[:MAX_COLUMNS]
        ]
        return [*(self.columns or first), *(["console"] if self.page else [])]

    def get_list_select_related(self, request: HttpRequest) -> Any:
        named = [field.name for field in self.opts.fields if field.related_model in NAMED]
        return [*named, *(self.list_select_related or ())]  # type: ignore[misc]

    def get_list_filter(self, request: HttpRequest) -> Any:
        return [*(it.name for it in self._shown() if it.name == "workspace"), *self.filters]

    def get_view_on_site_url(self, obj: Any = None) -> str | None:
        if obj is None or not self.page:
            return None
        return f"/w/{_workspace_of(obj).slug}/{self.page.format(pk=obj.pk)}"

    @admin.display(description="In the console")
    def console(self, row: models.Model) -> str:
        return format_html('<a href="{}">Open</a>', self.get_view_on_site_url(row))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def _shown(self) -> list[models.Field]:
        long = models.TextField | models.JSONField | models.BinaryField
        return [
            field for field in self.opts.fields if field.editable and not isinstance(field, long)
        ]


class SettingsForm(MergingForm, forms.ModelForm):
    pass


class SettingsAdmin(ReadOnlyAdmin):
    """Edits `changeable`, and logs each change in the workspace's history as the console does."""

    changeable: tuple[str, ...] = ()
    set_once: tuple[str, ...] = ()  # With none, rows cannot be added here.
    form = SettingsForm
    search_fields = ["name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return super().get_fields(request) if obj else [*self.set_once, *self.changeable]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [name for name in super().get_fields(request) if obj and name not in self.changeable]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(self.set_once)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.changeable)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        before = audit.snapshot(obj)
        obj.save(update_fields=form.changed_data if change else None)
        if (after := audit.snapshot(obj)) != before:
            audit.record(
                f"{self.opts.model_name}.{'changed' if change else 'created'}",
                workspace=_workspace_of(obj),
                actor=_actor(request, obj),
                subject=obj,
                before=before,
                after=after,
            )


@admin.register(Workspace)
class WorkspaceAdmin(SettingsAdmin):
    columns = ("name", "slug", "mode", "threshold", "retention_days", "created_at")
    filters = ("mode",)
    search_fields = ["name", "slug"]
    page = "settings/"
    set_once = ("slug",)
    changeable = (
        *("name", "mode", "threshold", "approval_hours", "needs_second_person"),
        *("retention_days", "daily_spend_cap"),
    )


class PersonForm(SettingsForm):
    def clean(self) -> dict[str, Any] | None:
        data, person = self.cleaned_data, self.instance
        if person.pk and not (data.get("is_admin") and data.get("is_active")):
            admins = roles.members().filter(workspace=person.workspace_id, is_admin=True)
            if list(admins) == [person]:
                raise forms.ValidationError(members.last_admin(person))
        return super().clean()


@admin.register(Person)
class PersonAdmin(SettingsAdmin):
    form = PersonForm
    # Pointing a person at another user would hand that user their consent and their connections.
    set_once = ("workspace", "user")
    changeable = ("name", "is_active", "is_admin", "is_approver", "is_support")
    columns = ("name", "workspace", "user", "is_active", "is_admin", "is_approver", "is_support")
    filters = ("is_active", "is_admin", "is_approver", "is_support")
    page = "settings/members/{pk}/"

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        if change and "is_active" in form.changed_data and not obj.is_active:
            name = obj.name
            members.remove(obj, actor=_actor(request, obj))
            obj.name = name
        if change and {"is_active", "is_admin"} & set(form.changed_data):
            onetime.revoke_all([obj])
        super().save_model(request, obj, form, change)


@admin.register(Channel)
class ChannelAdmin(SettingsAdmin):
    changeable = ("mode", "open_for_reads")
    columns = ("__str__", "workspace", "source", "kind", "mode", "default_repo")
    filters = ("source", "kind", "mode")
    page = "settings/channels/"


@admin.register(Repo)
class RepoAdmin(SettingsAdmin):
    changeable = ("allow_ci",)
    columns = ("name", "workspace", "github", "default_branch", "fetched_at", "allow_ci")
    page = "settings/repos/{pk}/"


@admin.register(SavedAction)
class SavedActionAdmin(SettingsAdmin):
    changeable = ("needs_approval", "timeout")
    columns = ("name", "workspace", "kind", "runner", "repo", "waits_for_approval")
    filters = ("kind", "runner")
    page = "settings/actions/{pk}/"


@admin.register(Connection)
class ConnectionAdmin(SettingsAdmin):
    columns = ("service", "workspace", "account", "owner", "works", "checked_at")
    filters = ("service",)
    search_fields = ["service", "account", "owner__name"]
    page = "settings/connections/"

    @admin.display(boolean=True)
    def works(self, connection: Connection) -> bool:
        return not connection.problem


@admin.register(Decision)
class DecisionAdmin(ReadOnlyAdmin):
    columns = ("id", "created_at", "workspace", "author", "channel", "route", "outcome")
    filters = ("created_at", "route", "outcome")
    search_fields = ["author__name", "channel__name", "=ticket", "=action", "=repo"]
    page = "log/{pk}/"


@admin.register(Approval)
class ApprovalAdmin(ReadOnlyAdmin):
    columns = ("id", "request", "workspace", "asked_by", "state", "decided_by", "created_at")
    filters = ("state", "created_at")
    list_select_related = ["decision__author", "decision__message"]
    # Titles are not searched, since results would reveal a private request's words.
    search_fields = [
        *("decision__author__name", "decided_by__name"),
        *("=decision__ticket", "=decision__action", "=decision__repo"),
    ]
    page = "approvals/{pk}/"

    def request(self, approval: Approval) -> str:
        is_private = approval.decision.message.private
        title = Truncator(approval.title).chars(50) or "A cleared request"
        return "A private request" if is_private else title

    @admin.display(ordering="decision__author__name")
    def asked_by(self, approval: Approval) -> Person:
        return approval.decision.author


def _workspace_of(row: Any) -> Workspace:
    return row if isinstance(row, Workspace) else row.workspace


def _actor(request: HttpRequest, row: Any) -> Person:
    assert isinstance(request.user, User)
    return roles.enrol(request.user, _workspace_of(row))


for model in apps.get_app_config("routing").get_models():
    if not admin.site.is_registered(model):
        admin.site.register(model, ReadOnlyAdmin)
