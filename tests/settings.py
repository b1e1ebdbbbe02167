"""Relay's own settings, in a throw-away home and with no service in reach."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="relay-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("RELAY_")]:
    del os.environ[_name]
os.environ.update(
    RELAY_HOME=_home,
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    CELERY_BROKER_URL="",
    DJANGO_ALLOW_ASYNC_UNSAFE="1",  # Playwright keeps an event loop in the test's thread.
)
for _name in ("SLACK_API", "ANTHROPIC_BASE", "LINEAR_API", "CLICKUP_API", "GITHUB_API"):
    os.environ[f"{_name}_URL"] = "http://127.0.0.1:9"

from relay.settings import *  # noqa: E402, F403
from relay.settings import DATABASES, ENCRYPTION_KEY_FILE, keys  # noqa: E402

keys.kept(ENCRYPTION_KEY_FILE)

if not os.environ["DATABASE_URL"]:
    # A file, as in production: threads cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
