"""The pages behind single-use links. Only a POST spends one."""

from collections.abc import Callable
from functools import wraps

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from relay.pages.accounts.forms import AccountForm, SetupForm, reword_passwords
from relay.pages.accounts.views import open_sample
from relay.pages.shortcuts import posted
from routing.models import User, Workspace
from routing.workspaces import accounts, members, onetime, roles
from routing.workspaces.onetime import Purpose

LinkView = Callable[[HttpRequest, str], HttpResponse]


def behind_link(view: LinkView) -> LinkView:
    @wraps(view)
    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        try:
            return view(request, token)
        except onetime.Spent:
            return render(request, "accounts/spent.html", status=410)

    return login_not_required(never_cache(guarded))


@behind_link
def setup(request: HttpRequest, token: str) -> HttpResponse:
    link = accounts.find_setup(token)
    form = SetupForm(posted(request))
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    user = form.new_user()
    accounts.set_up(link, user)
    for workspace in Workspace.objects.all():  # Made by commands, before anyone could sign in.
        members.add(user, workspace, list(roles.Role), actor=None)
    _log_in(request, user)
    return open_sample(request, user) if form.cleaned_data["sample"] else redirect("home")


@behind_link
def invite(request: HttpRequest, token: str) -> HttpResponse:
    link = onetime.find(Purpose.INVITE, token)
    if isinstance(request.user, User):
        why_not = accounts.why_no_invite(link, request.user)
        if why_not or request.method != "POST":
            return render(request, "accounts/invite.html", {"link": link, "why_not": why_not})
        person = accounts.accept_invite(link, request.user)
    else:
        form = AccountForm(posted(request), initial={"name": link.name})
        if not form.is_valid():
            return render(request, "accounts/invite.html", {"link": link, "form": form})
        user = form.new_user()
        person = accounts.accept_invite(link, user)
        _log_in(request, user)
    return redirect("workspace", person.workspace.slug)


@behind_link
def reset(request: HttpRequest, token: str) -> HttpResponse:
    link, user = accounts.find_reset(token)
    form = SetPasswordForm(user, posted(request))
    reword_passwords(form.fields["new_password1"], form.fields["new_password2"])
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form, "account": user})
    accounts.reset_password(link, user, form.cleaned_data["new_password1"])
    _log_in(request, user)
    messages.success(request, "Your password is changed.")
    return redirect("home")


def _log_in(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
