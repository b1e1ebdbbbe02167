"""Git's own HTTP backend behind a token check, as a hosting service would run it."""

import os
import subprocess
from base64 import b64encode
from email import message_from_bytes
from urllib.parse import urlencode

from tests.fakes.server import Answer, FakeServer


class GitHost(FakeServer):
    token = "github_pat_for_the_tests_of_relay"

    def __init__(self, root):
        super().__init__()
        self.root = root
        self.basic = b64encode(f"x-access-token:{self.token}".encode()).decode()

    def handle(self, call):
        if call.headers.get("Authorization") != f"Basic {self.basic}":
            return Answer("Bad credentials", 401, {"WWW-Authenticate": 'Basic realm="git"'})
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": call.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "relay",
            "REQUEST_METHOD": call.method,
            "PATH_INFO": call.path,
            "QUERY_STRING": urlencode(call.query, doseq=True),
            "CONTENT_TYPE": call.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": call.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(
            ["git", "http-backend"], env=environment, input=call.body, capture_output=True
        ).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(message_from_bytes(head))
        return Answer(body, int(headers.pop("Status", "200")[:3]), headers)
