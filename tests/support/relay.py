"""Relay as its users run it: real commands, and real servers and workers, in a home of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

CHECKOUT = Path(__file__).parents[2]
# TEST_RELAY_COMMAND names an installed copy to run in place of this checkout.
INSTALLED = os.environ.get("TEST_RELAY_COMMAND")
COMMAND = [INSTALLED] if INSTALLED else [sys.executable, str(CHECKOUT / "manage.py")]
UNTIL_IDLE = """
import time
unfinished = Job.objects.filter(state__in=["waiting", "running"])
timers = ["approval.remind", "approval.expire", "reply.remove_copies"]
while unfinished.exclude(kind__in=timers).exists():
    time.sleep(0.2)
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, *, seconds=60, every=0.05):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(every)
    return value


class Relay:
    """Use as a context manager. `environment` adds variables such as SLACK_API_URL.

    `checkout` is the folder of another version of Relay, to run in place of this one.
    """

    def __init__(self, home, *, checkout=None, **environment):
        self.command = [sys.executable, str(checkout / "manage.py")] if checkout else COMMAND
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "relay.settings",
            "DJANGO_ALLOW_ASYNC_UNSAFE": "",
            "DATABASE_URL": "",
            "RELAY_HOME": str(home),
            **({"PYTHONPATH": str(checkout)} if checkout else {}),
            **environment,
        }
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = []

    def run(self, *arguments, input=None, check=True, **environment):
        done = subprocess.run(
            [*self.command, *arguments],
            env=self.environment | environment,
            cwd=self.home,
            input=input,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr
        return done

    def python(self, source):
        """Run code with Relay's models imported, and return what it prints."""
        return self.run("shell", "-v0", "-c", source).stdout.strip()

    def wait_until_idle(self):
        self.python(UNTIL_IDLE)

    def log(self, workspace="sample"):
        lines = self.run("log", "--workspace", workspace).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def start(self, *arguments, command=None):
        """Start a command that keeps running. Its `output` is the file that it writes to."""
        output = self.home / f"output-{len(self.processes)}.txt"
        with output.open("w") as file:
            process = subprocess.Popen(
                [*(command or self.command), *arguments],
                env=self.environment,
                cwd=self.home,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        process.output = output
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        self.server = self.start("serve", "--port", str(self.port), *arguments)
        wait_for(self._is_serving, seconds=170)
        return self.server

    @property
    def setup_link(self):
        return re.search(r"link: (\S+)", self.server.output.read_text())[1]

    @property
    def output(self):
        return "".join(process.output.read_text() for process in self.processes)

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def __enter__(self):
        return self

    def __exit__(self, failure, *details):
        for process in self.processes:
            if process.poll() is None:
                self.kill(process)
        if failure:
            print(self.output[-20_000:])

    def _is_serving(self):
        assert self.server.poll() is None, self.server.output.read_text()
        with suppress(OSError), urlopen(f"{self.url}/healthz", timeout=5):
            return True
