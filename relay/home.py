"""Where RELAY_HOME is. Asking does not create it, as loading the settings does."""

import os
from pathlib import Path

import platformdirs

SQLITE_FILE = "relay.sqlite3"


def path() -> Path:
    return Path(os.environ.get("RELAY_HOME") or platformdirs.user_data_dir("relay")).resolve()
