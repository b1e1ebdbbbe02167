"""Links that work once. Looking at one leaves it intact, since chat apps fetch what is pasted."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from routing.models import Person
from routing.models.accounts import OneTimeLink
from routing.workspaces.roles import members

Purpose = OneTimeLink.Purpose

LIFETIMES = {
    Purpose.SETUP: timedelta(days=1),
    Purpose.INVITE: timedelta(days=7),
    Purpose.RESET: timedelta(days=1),
    Purpose.LOGIN: timedelta(minutes=15),
}


class Spent(Exception):
    """The link was used or revoked, has expired, or never existed."""


def issue(purpose: Purpose, *, person: Person | None = None, **fields: Any) -> str:
    """Make a link and return its path, which cannot be had again. `fields` are the row's."""
    now, token = timezone.now(), secrets.token_urlsafe(32)
    OneTimeLink.objects.filter(expires_at__lte=now).delete()
    if person:
        fields["workspace"] = person.workspace
    OneTimeLink.objects.create(
        purpose=purpose,
        digest=_digest(token),
        person=person,
        expires_at=now + LIFETIMES[purpose],
        **fields,
    )
    return f"/{purpose}/{token}/"


def unspent(*purposes: Purpose) -> QuerySet[OneTimeLink]:
    """A link works only while its maker still has the right to make it."""
    admins = members().filter(Q(is_admin=True) | Q(user__is_superuser=True))
    vouched_for = Q(issued_by=None) | Q(issued_by__in=admins)
    return OneTimeLink.objects.filter(
        vouched_for, purpose__in=purposes, expires_at__gt=timezone.now()
    )


def find(purpose: Purpose, token: str) -> OneTimeLink:
    link = unspent(purpose).filter(digest=_digest(token)).first()
    if link is None:
        raise Spent
    return link


def spend(link: OneTimeLink) -> None:
    """Call it in the transaction that does what the link is for. Of two at once, one wins."""
    deleted, _ = unspent(Purpose(link.purpose)).filter(pk=link.pk).delete()
    if not deleted:
        raise Spent


def revoke_all(people: Iterable[Person]) -> None:
    """Delete the links made for or by these people, so restoring their rights revives none."""
    OneTimeLink.objects.filter(Q(person__in=people) | Q(issued_by__in=people)).delete()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
