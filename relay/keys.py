"""Keys come from the environment, from a file it names, or are made once in RELAY_HOME."""

import os
import tempfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_bytes

from cryptography.fernet import Fernet


def new_key(size: int = 32) -> str:
    """Random bytes as text. Of the default size, it is a Fernet key."""
    return urlsafe_b64encode(token_bytes(size)).decode()


def given(variable: str) -> str:
    """The value of `variable`, or the content of the file that `variable`_FILE names."""
    if path := os.environ.get(f"{variable}_FILE"):
        return Path(path).read_text().strip()
    return os.environ.get(variable, "")


def check_encryption_keys(keys: str) -> None:
    for key in keys.split():
        Fernet(key)


def kept(path: Path, *, size: int = 32) -> str:
    """The key in `path`, which is made on first use."""
    if not path.exists():
        # A link is refused where a file exists, so two first starts agree on one key.
        with _draft(path, new_key(size)) as draft, suppress(FileExistsError):
            os.link(draft, path)
    return path.read_text().strip()


def replace(path: Path, keys: str) -> None:
    with _draft(path, keys) as draft:
        draft.replace(path)


@contextmanager
def _draft(beside: Path, content: str) -> Iterator[Path]:
    """A file that is safely on disk, and that only its owner can read."""
    descriptor, name = tempfile.mkstemp(dir=beside.parent)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
