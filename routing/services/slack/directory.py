"""Relay's cache of Slack's members and channels. A row is fetched again once it is stale."""

from collections.abc import Collection
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.cache import cache
from django.db import IntegrityError, transaction
from django.utils import timezone

from integrations.errors import NotFound, Permanent, Retryable
from integrations.slack import types as slack
from routing import audit
from routing.models import Channel, Connection, Identity, Person, Source
from routing.models.rows import one_or_none
from routing.services.slack.conversation import client_for
from routing.services.trackers import people

Standing = Identity.Standing

TRUSTED_FOR = timedelta(minutes=15)
PRIVATE_NAME = "private-channel"
KINDS = {
    "channel": Channel.Kind.PUBLIC,
    "group": Channel.Kind.PRIVATE,
    "im": Channel.Kind.DIRECT,
    "mpim": Channel.Kind.GROUP,
}


class Directory:
    """With `raises_retryable`, a temporary failure is raised, so that the job is tried again.

    Without it, a person or channel that cannot be looked up counts as an outsider.
    """

    def __init__(self, connection: Connection, *, raises_retryable: bool = False) -> None:
        self.connection = connection
        self.workspace = connection.workspace
        self._raises_retryable = raises_retryable

    def known(self, users: Collection[str]) -> dict[str, Identity]:
        if not users:
            return {}
        rows = self.workspace.identities.filter(source=Source.SLACK, external_id__in=users)
        return {row.external_id: row for row in rows.select_related("person")}

    def current(self, user: str, known: Identity | None) -> Identity:
        return known if known and _is_fresh(known.checked_at) else self.look_up(user, known)

    def look_up(self, user: str, known: Identity | None = None) -> Identity:
        """Ask Slack now. If that fails, the standing is unknown, but is not stored as such."""
        try:
            return self.note(client_for(self.connection).member(user))
        except (Permanent, Retryable) as error:
            self.reraise_if_worth_waiting(error)
        identity = known or self.get_or_add(user, name=user)
        identity.standing = Standing.UNKNOWN
        return identity

    def reraise_if_worth_waiting(self, error: Permanent | Retryable) -> None:
        if isinstance(error, Retryable) and (self._raises_retryable or error.retry_after):
            raise error

    def get_or_add(self, user: str, *, name: str, is_bot: bool = False) -> Identity:
        """The row for a Slack user, made if need be. People are never matched by name or email."""
        if found := self.known([user]):
            return found[user]
        try:
            with transaction.atomic():
                person = self.workspace.people.create(name=name[:200], is_active=not is_bot)
                return self.workspace.identities.create(
                    person=person, source=Source.SLACK, external_id=user
                )
        except IntegrityError:  # Another worker has just met the same person.
            return self.known([user])[user]

    @transaction.atomic
    def note(self, member: slack.Member) -> Identity:
        """Store what Slack says of someone. Only a full member keeps their roles."""
        identity = self.get_or_add(member.id, name=member.name, is_bot=member.is_bot)
        person, standing = identity.person, self.standing(member)
        changes: dict[str, object] = {"name": member.name[:200], "time_zone": _zone(member.tz)}
        if standing != Standing.MEMBER:
            changes |= dict.fromkeys(("is_admin", "is_approver", "is_support"), False)
        if Standing.DEACTIVATED in (standing, identity.standing):
            changes["is_active"] = standing != Standing.DEACTIVATED
        if standing == Standing.DEACTIVATED:  # Or its links would work again on their return.
            self.workspace.one_time_links.filter(person=person).delete()
        self._change(person, changes)
        identity.standing, identity.checked_at = standing, timezone.now()
        identity.email = (member.email or "")[:254] if member.is_email_confirmed else ""
        identity.save(update_fields=["standing", "checked_at", "email"])
        if standing == Standing.MEMBER and people.adopt(identity):
            self.workspace.preloaded_connections = None  # Some have a new owner.
        return identity

    def standing(self, member: slack.Member) -> str:
        config = self.connection.config
        if member.deleted:
            return Standing.DEACTIVATED
        if member.is_full_member(team_id=config["team_id"], enterprise_id=config["enterprise_id"]):
            return Standing.MEMBER
        return Standing.GUEST if member.team_id == config["team_id"] else Standing.EXTERNAL

    def review(self, cursor: str) -> tuple[list[slack.Member], str]:
        """Bring the known people on one page of Slack's directory up to date. Returns the page."""
        members, cursor = client_for(self.connection).members(cursor)
        known = self.known([member.id for member in members])
        for member in members:
            if member.id in known and known[member.id].standing != self.standing(member):
                self.note(member)
        return members, cursor

    def full_members(self) -> tuple[list[slack.Member], bool]:
        """Those who can be given a role, by name, and whether that is all of them.

        A large directory outlasts Slack's rate limit, so the next call goes on from this one.
        """
        key = f"slack-members:{self.connection.config['user']}"
        members, cursor = cache.get(key, ([], ""))
        is_resumed, began_at = bool(members), cursor
        try:
            if not is_resumed:
                members, cursor = self.review("")
            while cursor:
                page, cursor = self.review(cursor)
                members += page
        except Retryable:
            if not members:
                raise
        if cursor or began_at:
            cache.set(key, (members, cursor), TRUSTED_FOR.total_seconds())
        full = [member for member in members if self.standing(member) == Standing.MEMBER]
        return sorted(full, key=lambda member: member.name.casefold()), not cursor

    def public_name(self, channel: str) -> str:
        """A private channel's name may not be for everyone who reads the reply or the ticket."""
        key = f"slack-channel:{self.connection.config['user']}:{channel}"
        if (name := cache.get(key)) is None:
            try:
                found = client_for(self.connection).channel(channel)
                name = found.name if found.type == "channel" else PRIVATE_NAME
            except NotFound:
                name = PRIVATE_NAME
            except (Permanent, Retryable) as error:
                self.reraise_if_worth_waiting(error)
                return channel
            cache.set(key, name, TRUSTED_FOR.total_seconds())
        return name

    def channel(
        self, external_id: str, *, channel_type: str, known: Channel | None, through: Connection
    ) -> Channel:
        """If the look-up fails, the channel counts as shared, but is not stored as such."""
        known = known or one_or_none(
            self.workspace.channels.filter(source=Source.SLACK, external_id=external_id)
        )
        kind = KINDS.get(channel_type)
        if known and _is_fresh(known.checked_at) and kind in (None, known.kind):
            return known
        try:
            return self.note_channel(client_for(through).channel(external_id))
        except (Permanent, Retryable) as error:
            self.reraise_if_worth_waiting(error)
        channel, _ = self.workspace.channels.get_or_create(
            source=Source.SLACK,
            external_id=external_id,
            defaults={"kind": kind or Channel.Kind.PRIVATE},
        )
        channel.shared = True
        return channel

    def note_channels(self) -> None:
        """Make rows for the channels that the bot is in, so that admins can set them up."""
        for found in client_for(self.connection).channels():
            self.note_channel(found)

    def note_channel(self, found: slack.Channel) -> Channel:
        kind = KINDS[found.type]
        names = {Channel.Kind.DIRECT: "a direct message", Channel.Kind.GROUP: "a group message"}
        channel, _ = self.workspace.channels.update_or_create(
            source=Source.SLACK,
            external_id=found.id,
            defaults={
                "name": names.get(kind, f"#{found.name or found.id}")[:200],
                "kind": kind,
                "shared": found.is_ext_shared,
                "checked_at": timezone.now(),
            },
        )
        return channel

    def _change(self, person: Person, wanted: dict[str, object]) -> None:
        before = {field: getattr(person, field) for field in wanted}
        changes = {field: value for field, value in wanted.items() if value != before[field]}
        for field, value in changes.items():
            setattr(person, field, value)
        person.save(update_fields=changes)
        if changes.keys() - {"name", "time_zone"}:
            audit.record(
                "member.changed_in_slack",
                workspace=self.workspace,
                actor=None,
                subject=person,
                before=before,
                after=wanted,
            )


def is_outsider(identity: Identity) -> bool:
    return identity.standing != Standing.MEMBER or not identity.person.is_active


def _is_fresh(checked_at: datetime | None) -> bool:
    return checked_at is not None and timezone.now() - checked_at < TRUSTED_FOR


def _zone(name: str | None) -> str:
    try:
        return ZoneInfo(name or "UTC").key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return "UTC"
