"""Signing in and out, passwords, and finding one's workspace."""

from typing import Any, cast

from django.contrib import auth, messages
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from integrations.errors import ServiceError
from relay.pages.access import PageRequest
from relay.pages.accounts.forms import LoginForm, WorkspaceForm, reword_passwords
from relay.pages.shortcuts import posted
from routing.models import User, Workspace
from routing.workspaces import accounts, editing, members, sample
from routing.workspaces.roles import Role, workspaces_of


class Login(LoginView):
    form_class = LoginForm
    template_name = "accounts/login.html"

    def get(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        if cast(PageRequest, request).htmx:  # An open page whose session has ended.
            return HttpResponseClientRefresh()
        return super().get(request, *arguments, **options)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(is_set_up=User.objects.exists(), **context)


def home(request: PageRequest) -> HttpResponse:
    workspaces = list(workspaces_of(request.user))
    if len(workspaces) == 1:
        return redirect("workspace", workspaces[0].slug)
    if not workspaces and request.user.is_superuser:
        return redirect("new-workspace")
    return render(request, "accounts/workspaces.html", {"workspaces": workspaces})


def change_password(request: PageRequest) -> HttpResponse:
    user = request.user
    form_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, posted(request))
    reword_passwords(form.fields["new_password1"], form.fields["new_password2"])
    if form.is_valid():
        accounts.set_password(user, form.cleaned_data["new_password1"])
        auth.update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed. You are signed out everywhere else.")
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form, "account": user})


def new_workspace(request: PageRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("Only a superuser can make a workspace.")
    if "sample" in request.POST:
        return open_sample(request, request.user)
    form = WorkspaceForm(posted(request))
    if form.is_valid():
        workspace = editing.create_workspace(**form.cleaned_data, founder=request.user)
        return redirect("workspace", workspace.slug)
    has_sample = Workspace.objects.filter(slug=sample.SLUG).exists()
    return render(request, "accounts/new_workspace.html", {"form": form, "has_sample": has_sample})


def open_sample(request: HttpRequest, user: User) -> HttpResponse:
    try:
        workspace = sample.create()
    except ServiceError as error:
        messages.error(request, f"The sample workspace could not be made. {error}")
        return redirect("new-workspace")
    members.add(user, workspace, list(Role), actor=None)
    return redirect("try", workspace.slug)
