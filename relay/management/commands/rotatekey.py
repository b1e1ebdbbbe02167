from typing import Any

from cryptography.fernet import InvalidToken
from django.core.management import CommandError

from relay.management.base import RelayCommand
from relay.ops import credentials


class Command(RelayCommand):
    help = "Encrypt the stored credentials with a new key, or with RELAY_ENCRYPTION_KEY's first."

    def handle(self, **options: Any) -> str:
        try:
            return f"The secrets of {credentials.rotate()} rows are under the new key."
        except InvalidToken as error:
            raise CommandError(
                "No key here opens the stored credentials, so nothing was changed."
                " Put the old key after the new one in RELAY_ENCRYPTION_KEY."
            ) from error
