"""Temporary folders that are cleared away even if their process is killed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

PREFIX = "relay-scratch-"
LOCK = "in-use"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder, for as long as the block lasts."""
    with TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as outer:
        draft, folder = Path(outer, "draft"), Path(outer, "files")
        with draft.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            draft.rename(Path(outer, LOCK))  # Only now, so that nobody finds it unlocked.
            folder.mkdir()
            yield folder


def clear_abandoned() -> None:
    """Remove the folders whose process has died, and so holds their lock no more."""
    for outer in Path(gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):
            if outer.lstat().st_uid != os.getuid():
                continue
            with (outer / LOCK).open() as lock, scratch_folder() as rubbish:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                outer.rename(rubbish / outer.name)  # Its clean-up copes with read-only files.
