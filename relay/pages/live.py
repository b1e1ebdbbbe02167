"""Fragments that poll. One that has not changed is left alone, with its focus and selection."""

import hashlib
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from relay.pages.access import PageRequest


def versioned(request: PageRequest, template: str, context: dict[str, Any]) -> dict[str, Any]:
    """The context with a `version`, which the fragment sends back as `seen` when it polls."""
    html = render_to_string(template, context | {"csrf_token": "-"}, request)
    return context | {"version": hashlib.sha256(html.encode()).hexdigest()[:16]}


def fragment(request: PageRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    context = versioned(request, template, context)
    if request.GET.get("seen") == context["version"]:
        return HttpResponse(status=204)
    return render(request, template, context)
