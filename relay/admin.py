"""Django's admin, for superusers. Settings can be edited; the record of what happened cannot."""

from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group
from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from routing import audit
from routing.models import Channel, Connection, Decision, Person, Repo, SavedAction, User, Workspace
from routing.workspaces import members, roles

LIST_COLUMNS = 8

admin.site.site_header = admin.site.site_title = "Relay"
admin.site.has_permission = lambda request: request.user.is_superuser  # type: ignore[method-assign]
admin.site.unregister(Group)


@admin.register(User)
class UserAdmin(DjangoUserAdmin):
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

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        super().save_model(request, obj, form, change)


class ReadOnlyAdmin(admin.ModelAdmin):
    """Leaves out long text and JSON. Secrets are kept there, and so are people's private words."""

    show_full_result_count = False

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [field.name for field in self._shown()]

    def get_list_display(self, request: HttpRequest) -> Any:
        return [field.attname for field in self._shown()[:LIST_COLUMNS]]

    def get_list_filter(self, request: HttpRequest) -> Any:
        return [field.name for field in self._shown() if field.name == "workspace"]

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


class SettingsAdmin(ReadOnlyAdmin):
    """Edits `changeable`, and logs each change in the workspace's history as the console does."""

    changeable: tuple[str, ...] = ()
    set_once: tuple[str, ...] = ()  # With none, rows cannot be added here.
    page = ""  # Where the console edits the rest.
    search_fields = ["name"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return super().get_fields(request) if obj else [*self.set_once, *self.changeable]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [name for name in super().get_fields(request) if obj and name not in self.changeable]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(self.set_once)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.changeable)

    def get_view_on_site_url(self, obj: Any = None) -> str | None:
        return f"/w/{_workspace_of(obj).slug}/settings/{self.page}" if obj else None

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
    set_once = ("slug",)
    changeable = (
        *("name", "mode", "threshold", "approval_hours", "needs_second_person"),
        *("retention_days", "daily_spend_cap"),
    )


class PersonForm(forms.ModelForm):
    def clean(self) -> dict[str, Any] | None:
        data, person = self.cleaned_data, self.instance
        if person.pk and not (data["is_admin"] and data["is_active"]):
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
    page = "members/"

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        if change and "is_active" in form.changed_data and not obj.is_active:
            name = obj.name
            members.remove(obj, actor=_actor(request, obj))
            obj.name = name
        super().save_model(request, obj, form, change)


@admin.register(Channel)
class ChannelAdmin(SettingsAdmin):
    changeable = ("mode", "open_for_reads")
    page = "channels/"


@admin.register(Repo)
class RepoAdmin(SettingsAdmin):
    changeable = ("allow_ci",)
    page = "repos/"


@admin.register(SavedAction)
class SavedActionAdmin(SettingsAdmin):
    changeable = ("needs_approval", "timeout")
    page = "actions/"


@admin.register(Connection)
class ConnectionAdmin(SettingsAdmin):
    page = "connections/"
    search_fields = ["account"]


def _workspace_of(row: Any) -> Workspace:
    return row if isinstance(row, Workspace) else row.workspace


def _actor(request: HttpRequest, row: Any) -> Person:
    assert isinstance(request.user, User)
    return roles.enrol(request.user, _workspace_of(row))


@admin.register(Decision)
class DecisionAdmin(ReadOnlyAdmin):
    def get_list_display(self, request: HttpRequest) -> Any:
        return ["id", "created_at", "intent", "confidence", "route", "rule", "guard", "outcome"]


for model in apps.get_app_config("routing").get_models():
    if not admin.site.is_registered(model):
        admin.site.register(model, ReadOnlyAdmin)
