"""Moving every stored secret to a new encryption key."""

from django.apps import apps
from django.conf import settings
from django.db import models, transaction

from relay import keys
from routing.models.fields import SecretsField, encryption_keys


def secret_fields() -> list[tuple[type[models.Model], str]]:
    return [
        (model, field.name)
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, SecretsField)
    ]


def rotate() -> int:
    """Encrypt all secrets with the first key, which is new if Relay keeps it. Returns how many."""
    count = _encrypt_again()
    if not settings.ENCRYPTION_KEYS:
        # The key in use until now stays as a second, for a write that is under way.
        keys.replace(settings.ENCRYPTION_KEY_FILE, f"{keys.new_key()}\n{encryption_keys()[0]}\n")
        count = _encrypt_again()
    return count


@transaction.atomic
def _encrypt_again() -> int:
    count = 0
    for model, name in secret_fields():
        for row in model._default_manager.select_for_update().only(name):
            row.save(update_fields=[name])
            count += 1
    return count
