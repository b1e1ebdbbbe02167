import json
from enum import StrEnum
from typing import Any

from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.db import models


def choices(values: type[StrEnum]) -> list[tuple[str, str]]:
    return [(member.value, member.value) for member in values]


def encryption_keys() -> list[str]:
    """The first encrypts and all decrypt. The file is read each time: it may have been rotated."""
    return (settings.ENCRYPTION_KEYS or settings.ENCRYPTION_KEY_FILE.read_text()).split()


def cipher() -> MultiFernet:
    return MultiFernet(map(Fernet, encryption_keys()))


class Secrets(dict[str, str]):
    """A dict that keeps its values out of tracebacks and logs."""

    def __repr__(self) -> str:
        return f"<secrets: {', '.join(self)}>"


class SecretsField(models.Field):
    """Names and their secret values, encrypted at rest. No form or admin page can show it."""

    _pyi_private_set_type: dict[str, str]
    _pyi_private_get_type: dict[str, str]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"default": dict, "editable": False, "blank": True, **options})

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str, *unused: object) -> Secrets:
        return Secrets(json.loads(cipher().decrypt(value)))

    def to_python(self, value: Any) -> Any:
        return self.from_db_value(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str:
        return cipher().encrypt(json.dumps(value).encode()).decode()

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj))
