"""Relay reaches only the services that it is configured with. These tests only watch."""

import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from tests.fakes.claude import FakeClaude, play_along
from tests.fakes.server import Answer, FakeServer
from tests.fakes.slack import FakeSlack
from tests.support.needs import need
from tests.support.relay import CHECKOUT, Relay

# Ends the process at the first import of either library, before any of its code has run.
AT_FIRST_IMPORT = """
import os, sys

class Watcher:
    def find_spec(self, name, *rest):
        if name in ("onnxruntime", "huggingface_hub"):
            print(os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"])
            sys.exit()

sys.meta_path.insert(0, Watcher())
import {first}, onnxruntime
"""
# As strace prints an IPv4 or an IPv6 address.
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\).*?"([\w.:]+)"')


class EmptyHub(FakeServer):
    def handle(self, call):
        return Answer("", 404)


def python(source, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    command = [sys.executable, "-c", source]
    return subprocess.check_output(command, env=inherited | environment, cwd=CHECKOUT, text=True)


@pytest.mark.parametrize("first", ["relay.settings", "routing.understand", "integrations"])
def test_telemetry_is_off_before_a_library_loads(first):
    switched_on = {"ORT_DISABLE_TELEMETRY": "0", "HF_HUB_DISABLE_TELEMETRY": "0"}
    assert python(AT_FIRST_IMPORT.format(first=first), **switched_on) == "1 1\n"


def test_a_model_is_downloaded_without_the_hosts_account(tmp_path):
    with EmptyHub() as hub:
        python(
            "from integrations.code_index import meaning; meaning.download()",
            HF_ENDPOINT=hub.url,
            HF_HOME=str(tmp_path),
            HF_TOKEN="hf_someones",
        )
    assert hub.calls
    for call in hub.calls:
        assert "/resolve/" in call.path and "Authorization" not in call.headers


def test_serving_messages_reaches_only_the_configured_services(tmp_path):
    strace, trace = need(shutil.which("strace"), "strace"), tmp_path / "trace.txt"
    with (
        FakeSlack(rate_limits=False) as slack,
        FakeClaude(play_along) as claude,
        EmptyHub() as hub,
        Relay(tmp_path, **slack.env, ANTHROPIC_BASE_URL=claude.url, HF_ENDPOINT=hub.url) as relay,
    ):
        relay.run("sample")
        relay.run("connect", "slack", "--workspace", "sample")
        relay.run("connect", "claude", "--workspace", "sample", ANTHROPIC_API_KEY=claude.api_key)
        # At the level of system calls, so that native code, name look-ups and children show too.
        watched = "trace=connect,sendto,sendmsg,sendmmsg"
        relay.command = [strace, "-f", "--seccomp-bpf", "-e", watched, "-o", trace, *relay.command]
        relay.serve()
        slack.hook = f"{relay.url}/hooks/sample/slack"
        slack.wait_for_reply(slack.say("@Relay close ENG-4"), "ENG-4")
        claude.queue({"to_relay": 1.0, "requests": [{"kind": "question", "confidence": 0.9}]})
        claude.respond = {"text": "In auth.py."}
        slack.wait_for_reply(
            slack.say("@Relay hmm, where in api might that timeout be coming from")
        )

    reached = {f"{host}:{port}" for port, host in ADDRESS.findall(trace.read_text())}
    services = {urlsplit(fake.url).netloc for fake in (slack, claude)}
    assert reached - {urlsplit(hub.url).netloc} == services
    assert all("/resolve/" in call.path for call in hub.calls)
