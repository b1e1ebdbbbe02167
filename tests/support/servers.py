"""A PostgreSQL and a Redis of one's own, on loopback.

`python -m tests.support.servers COMMAND...` runs a command with TEST_DATABASE_URL set.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import redis

from tests.support.needs import need
from tests.support.relay import free_port, wait_for


class PostgreSQL:
    def __init__(self):
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        path = os.pathsep.join([*debian, os.environ["PATH"]])
        self.pg_ctl = need(shutil.which("pg_ctl", path=path), "PostgreSQL")
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self.port = free_port()
        self.url = f"postgres://relay@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="relay-postgresql-")
        if self.user:
            shutil.chown(self.folder, self.user)
        self._control("initdb", "-o", "-U relay -A trust -E UTF8 --no-locale --no-sync")
        self._control("start", *self._options())
        return self

    def restart(self):
        """As after a crash: no checkpoint, and every connection cut."""
        self._control("restart", "-m", "immediate", *self._options())

    def __exit__(self, *failure):
        self._control("stop", "-m", "immediate")
        shutil.rmtree(self.folder)

    def _options(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        return "-l", f"{self.folder}/log", "-o", options

    def _control(self, *arguments):
        command = [self.pg_ctl, "-s", "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True)


class Redis:
    def __init__(self):
        self.program = need(shutil.which("redis-server"), "Redis")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        command = [self.program, "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self.flush)
        return self

    def flush(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.flushall()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait()


if __name__ == "__main__":
    with PostgreSQL() as server:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "TEST_DATABASE_URL": server.url})
    sys.exit(status)
