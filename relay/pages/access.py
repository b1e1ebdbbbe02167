"""Who may open a workspace's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.cache import add_never_cache_headers, patch_vary_headers
from django_htmx.middleware import HtmxDetails

from routing.models import Person, User, Workspace
from routing.workspaces.roles import Role, person_for, roles_of

ADMIN, APPROVER, SUPPORT = Role.ADMIN, Role.APPROVER, Role.SUPPORT

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    """A request that `requires` has let in."""

    user: User
    htmx: HtmxDetails
    workspace: Workspace
    person: Person
    roles: frozenset[Role]


def requires(*roles: Role) -> Callable[[View], View]:
    """Let in those with any of these roles or, with none named, every member.

    It takes `slug` from the URL. To a stranger, the workspace does not exist.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: PageRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            person = person_for(request.user, slug)
            if person is None:
                raise Http404
            request.person, request.workspace = person, person.workspace
            request.roles = roles_of(person)
            if roles and request.roles.isdisjoint(roles):
                raise PermissionDenied(f"This page needs the {' or '.join(roles)} role.")
            response = view(request, **arguments)
            patch_vary_headers(response, ["HX-Request"])
            add_never_cache_headers(response)
            return response

        return guarded

    return decorate
