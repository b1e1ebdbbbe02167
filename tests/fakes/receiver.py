"""The far end of a webhook action. It checks each signature as docs/actions.md tells users to."""

import hashlib
import hmac
import time

from tests.fakes.server import Answer, FakeServer


class FakeReceiver(FakeServer):
    secret = "a-signing-secret-for-tests"

    def __init__(self):
        super().__init__()
        self.accepted = []

    def handle(self, call):
        timestamp = call.headers["X-Relay-Timestamp"]
        signed = f"{timestamp}.".encode() + call.body
        digest = hmac.new(self.secret.encode(), signed, hashlib.sha256).hexdigest()
        fresh = abs(time.time() - int(timestamp)) < 300
        if not (fresh and hmac.compare_digest(call.headers["X-Relay-Signature"], f"v1={digest}")):
            return Answer("Bad signature", 401)
        self.accepted.append(call.json)
        return Answer("Deployed.\n")
