"""Members, their roles, and the links that let them in."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from relay.pages import choices
from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.settings.forms import InviteForm, RolesForm
from relay.pages.shortcuts import paginate, posted
from routing import clients
from routing.conversations.buttons import Refused
from routing.models import Service
from routing.workspaces import accounts, members, onetime
from routing.workspaces.onetime import Purpose
from routing.workspaces.roles import given_roles, person_for


@requires(ADMIN)
def index(request: PageRequest) -> HttpResponse:
    workspace, everyone = request.workspace, "everyone" in request.GET
    people = workspace.people.select_related("user").prefetch_related("identities")
    if not everyone:
        has_role = Q(is_admin=True) | Q(is_approver=True) | Q(is_support=True)
        people = people.filter(has_role | Q(user__isnull=False), is_active=True)
    page = paginate(request, people.order_by("name", "pk"), 100)
    fuller = choices.namesakes(workspace.pk)
    context = {
        "page": page,
        "rows": [(one, fuller.get(one.pk, one.name), given_roles(one)) for one in page],
        "everyone": everyone,
        "links": members.open_links(workspace).select_related("person", "issued_by").order_by("pk"),
        "has_slack": clients.find(workspace, Service.SLACK) is not None,
    }
    return render(request, "settings/members.html", context)


@requires(ADMIN)
def edit(request: PageRequest, pk: int) -> HttpResponse:
    person, actor = get_object_or_404(request.workspace.people, pk=pk), request.person
    form = RolesForm(posted(request), initial={"roles": given_roles(person)})
    if not form.is_valid():
        why_no_reset = accounts.why_no_reset(person, actor=actor)
        context = {"form": form, "member": person, "why_no_reset": why_no_reset}
        return render(request, "settings/member.html", context)
    try:
        match request.POST.get("do"):
            case "save":
                members.set_roles(person, form.cleaned_data["roles"], actor=actor)
                messages.success(request, f"Saved {person}'s roles.")
            case "remove":
                members.remove(person, actor=actor)
                is_superuser = person.user and person.user.is_superuser
                still = " As a superuser, they can still open every page." if is_superuser else ""
                messages.success(request, f"{person} is removed.{still}")
            case "restore":
                members.restore(person, actor=actor)
                messages.success(request, f"{person} is a member again.")
            case "reset":
                path = accounts.issue_reset(person, actor=actor)
                return _show_link(request, Purpose.RESET, path, name=person.name)
            case _:
                return HttpResponseBadRequest("Say what to do with the member.")
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(request.path)
    if person != actor or person.is_admin:
        return redirect("members", request.workspace.slug)
    still_in = person_for(request.user, request.workspace.slug)
    return redirect("workspace", request.workspace.slug) if still_in else redirect("home")


@requires(ADMIN)
def invite(request: PageRequest) -> HttpResponse:
    form = InviteForm(posted(request))
    if form.is_valid():
        try:
            path = members.invite(**form.cleaned_data, actor=request.person)
        except Refused as refusal:
            form.add_error("name", str(refusal))
        else:
            return _show_link(request, Purpose.INVITE, path, name=form.cleaned_data["name"])
    return render(request, "settings/invite.html", {"form": form})


@requires(ADMIN)
@require_POST
def revoke(request: PageRequest, pk: int) -> HttpResponse:
    if not members.revoke_link(pk, actor=request.person):
        return render(request, "accounts/spent.html", status=404)
    messages.success(request, "The link is revoked.")
    return redirect("members", request.workspace.slug)


def _show_link(request: PageRequest, purpose: Purpose, path: str, *, name: str) -> HttpResponse:
    """With no redirect, so that the token is never put in a cookie or a session."""
    context = {
        "purpose": purpose,
        "name": name,
        "link": request.build_absolute_uri(settings.RELAY_URL + path),
        "days": onetime.LIFETIMES[purpose].days,
    }
    return render(request, "settings/link.html", context)
