"""Django's admin, for superusers. It looks at every table, and edits only users.

Everything else changes through the console, which checks each change and logs it.
"""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group
from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from routing.models import Decision, User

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


@admin.register(Decision)
class DecisionAdmin(ReadOnlyAdmin):
    def get_list_display(self, request: HttpRequest) -> Any:
        return ["id", "created_at", "intent", "confidence", "route", "rule", "guard", "outcome"]


for model in apps.get_app_config("routing").get_models():
    if not admin.site.is_registered(model):
        admin.site.register(model, ReadOnlyAdmin)
