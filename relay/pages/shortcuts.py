"""Small helpers that many views share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict

from routing.conversations.buttons import Refused

PAGE_SIZE = 50


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds a form with every box unticked."""
    return request.POST if request.method == "POST" else None


def paginate(request: HttpRequest, rows: QuerySet[Any], size: int = PAGE_SIZE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def parse_id(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None


@contextmanager
def with_message(request: HttpRequest, success: str = "") -> Iterator[None]:
    """Tell the user that the block succeeded, or why it was refused."""
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, success)
