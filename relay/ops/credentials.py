"""The stored credentials and their key: checking it, changing it, and coping with its loss."""

from collections.abc import Iterator

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction
from django.db.models.functions import Cast

from relay import keys
from routing import audit
from routing.conversations.notices import notify_admins
from routing.models import Connection, Service
from routing.models.fields import SecretsField, cipher, encryption_keys


def make_key_if_unused() -> None:
    """Make a key only if no credentials are stored, since it could not decrypt them."""
    if not (settings.ENCRYPTION_KEYS or settings.ENCRYPTION_KEY_FILE.exists() or any(_stored())):
        keys.kept(settings.ENCRYPTION_KEY_FILE)


def key_problem() -> str:
    if _has_key() and not _unreadable():
        return ""
    where = "RELAY_ENCRYPTION_KEY" if settings.ENCRYPTION_KEYS else settings.ENCRYPTION_KEY_FILE
    what = "does not open the stored credentials" if _has_key() else "is missing or damaged"
    return (
        f"The encryption key {what}. Put the right key back in {where}. If it is lost, run"
        " `relay dropcredentials`, and enter the credentials again."
    )


def drop_unreadable() -> list[str]:
    """Remove what the key does not open, and say what must be entered again."""
    unreadable = _unreadable()
    if not (settings.ENCRYPTION_KEYS or _has_key()):
        keys.replace(settings.ENCRYPTION_KEY_FILE, keys.new_key())
    lost = []
    with transaction.atomic():
        for model, name, pk in unreadable:
            rows = model._default_manager.filter(pk=pk)
            rows.update(**{name: {}})
            if line := _report_loss(rows.get()):
                lost.append(line)
    return lost


def rotate() -> int:
    """Encrypt all secrets with the first key, which is new if Relay keeps it. Returns how many."""
    count = _encrypt_again()
    if not settings.ENCRYPTION_KEYS:
        # The key in use until now stays as a second, for a write that is under way.
        keys.replace(settings.ENCRYPTION_KEY_FILE, f"{keys.new_key()}\n{encryption_keys()[0]}\n")
        count = _encrypt_again()
    return count


def _report_loss(row: models.Model) -> str:
    workspace, subject = row.workspace, str(row)  # type: ignore[attr-defined]
    if not isinstance(row, Connection):
        advice = f"If {subject} had secrets, enter them again."
    elif row.service == Service.SAMPLE:  # The sample needs no credential.
        return ""
    else:
        advice = f"Connect {subject} again{f' for {row.owner}' if row.owner else ''}."
        row.delete()
    event = audit.record("credentials.dropped", workspace=workspace, actor=None, subject=subject)
    notice = f"The encryption key was lost. {advice}"
    notify_admins(workspace, notice, key=f"lost-key:{event.pk}", in_slack=False)
    return f"{workspace.slug}: {advice}"


def _has_key() -> bool:
    try:
        cipher()
    except (FileNotFoundError, ValueError):
        return False
    return True


def _unreadable() -> list[tuple[type[models.Model], str, int]]:
    key = cipher() if _has_key() else None

    def opens(token: str) -> bool:
        try:
            return bool(key and key.decrypt(token))
        except InvalidToken:
            return False

    return [(model, name, pk) for model, name, pk, token in _stored() if not opens(token)]


def _stored() -> Iterator[tuple[type[models.Model], str, int, str]]:
    """Each secret, still encrypted. It is asked before migrating, when tables may be missing."""
    tables = connection.introspection.table_names()
    for model, name in _secret_fields():
        if model._meta.db_table in tables:
            for pk, token in model._default_manager.values_list(
                "pk", Cast(name, models.TextField())
            ):
                yield model, name, pk, token


def _secret_fields() -> list[tuple[type[models.Model], str]]:
    return [
        (model, field.name)
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, SecretsField)
    ]


@transaction.atomic
def _encrypt_again() -> int:
    count = 0
    for model, name in _secret_fields():
        for row in model._default_manager.select_for_update().only(name):
            row.save(update_fields=[name])
            count += 1
    return count
