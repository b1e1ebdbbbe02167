"""A strict stand-in for Anthropic's API. It has no mind: tests script what it says."""

import json
from dataclasses import dataclass, replace

from integrations.claude.client import TRIAL
from tests.fakes import claude_rules as rules
from tests.fakes.claude_stream import streamed
from tests.fakes.server import Answer, FakeServer

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
MIN_CACHED_TOKENS = 512
NO_CREDIT = (
    "Your credit balance is too low to access the Anthropic API."
    " Please go to Plans & Billing to upgrade or purchase credits."
)
NO_WORKSPACE = (
    "anthropic-workspace-id is required when authenticating with an identity-linked API key;"
    " send the id of the workspace this request acts in."
)


@dataclass
class Reply:
    content: list
    stop_reason: str = "end_turn"
    checked: bool = True  # Hold it to the request's schemas, as the service would.
    output_tokens: int = 50
    breaks_with: str | None = None  # A stream ends early, with this type of error or with "".


def says(value, **options):
    """A finished reply. Text is sent as it is; anything else, as JSON."""
    text = value if isinstance(value, str) else json.dumps(value)
    return Reply([{"type": "text", "text": text}], **options)


def uses(name, /, **arguments):
    return uses_all((name, arguments))


def uses_all(*calls, **options):
    content = [{"type": "tool_use", "name": name, "input": input} for name, input in calls]
    return Reply(content, **{"stop_reason": "tool_use", **options})


def refuses():
    return Reply([], "refusal")


def cut_off(text='{"'):
    return says(text, stop_reason="max_tokens")


def fails(status, message="Something went wrong.", *, code=None, retry_after=None):
    error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
    if code:
        error["details"] = {"error_code": code}
    headers = {"request-id": "req_01"} | ({"retry-after": str(retry_after)} if retry_after else {})
    return Answer({"type": "error", "error": error, "request_id": "req_01"}, status, headers)


@dataclass
class Asked:
    """One request to /v1/messages."""

    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        return _text(self.body.get("system", ""))

    @property
    def prompt(self):
        return _text(self.body["messages"][0]["content"])

    @property
    def last_text(self):
        return _text(self.body["messages"][-1]["content"])

    @property
    def shape(self):
        """The name of the class that the reply must fit."""
        return (rules.output_schema(self.body) or {}).get("title")

    @property
    def tools(self):
        return {tool["name"]: tool for tool in self.body.get("tools", [])}

    @property
    def may_use_tools(self):
        return bool(self.tools) and self.body.get("tool_choice", {}).get("type") != "none"

    @property
    def turn(self):
        """How many replies the conversation already holds."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def results(self):
        """The text of every tool result so far."""
        return [
            block["content"]
            for message in self.body["messages"]
            for block in rules.blocks(message["content"])
            if block["type"] == "tool_result"
        ]


def play_along(asked):
    """Calls the first tool, if any, and repeats its result. Else says the least that fits."""
    if asked.may_use_tools and not asked.turn:
        name, tool = next(iter(asked.tools.items()))
        return uses(name, **rules.completed({}, tool["input_schema"]))
    return {"text": asked.results[-1]} if asked.results else {}


class FakeClaude(FakeServer):
    """Takes replies from the queue, then from `respond(asked)`. With neither, the test fails.

    A request that the service would refuse fails the test too, unless `expect_invalid` is set:
    Relay falls back when Claude errs, which would hide the mistake. A scripted reply may leave
    out what is empty. Relay's tests of the connection go to `respond_to_trial` and `trials`.
    """

    api_key = "sk-ant-test-key"

    def __init__(self, respond=None):
        super().__init__()
        self.respond = respond
        self.requests = []
        self.respond_to_trial = play_along
        self.trials = []
        self.workspace_id = ""  # If set, the key works in several workspaces, and must name this.
        self.retired = set()
        self.expect_invalid = False
        self._queue = []
        self._cached = set()
        self._paused = False

    def queue(self, *replies):
        """Each is a Reply, a `fails(...)`, a dict to say, or a function of the request."""
        with self.lock:
            self._queue += replies

    def handle(self, call):
        if call.headers.get("Authorization") != f"Bearer {self.api_key}":
            return fails(401, "Invalid API key.")
        if call.headers.get("anthropic-workspace-id", "") != self.workspace_id:
            return fails(400, NO_WORKSPACE)
        try:
            rules.require(call.headers.get("anthropic-version") == "2026-10-21", "Wrong version")
            if call.method == "GET" and call.path.startswith("/v1/models/"):
                return self._model(call.path.removeprefix("/v1/models/"))
            if (call.method, call.path) != ("POST", "/v1/messages"):
                return fails(404)
            if call.json.get("model") not in rules.MODELS - self.retired:
                return fails(404, "No such model.")
            rules.check_request(call.json, paused=self._paused)
        except rules.Invalid as invalid:
            if not self.expect_invalid:
                self.crashes.append(invalid)
            return fails(400, str(invalid))
        return self._reply(Asked(call.json))

    def _model(self, model):
        if model not in rules.MODELS:
            return fails(404, "No such model.")
        return Answer(
            {
                "type": "model",
                "id": model,
                "display_name": model,
                "created_at": "2026-09-01T00:00:00Z",
                "lifecycle": "retired" if model in self.retired else "active",
            }
        )

    def _reply(self, asked):
        if asked.system.startswith(TRIAL):
            self.trials.append(asked)
            reply = self.respond_to_trial
        else:
            self.requests.append(asked)
            reply = self._queue.pop(0) if self._queue else self.respond
        if callable(reply):
            reply = reply(asked)
        assert reply is not None, f"No reply is scripted for this {asked.shape} request."
        if isinstance(reply, Answer):
            return reply
        if not isinstance(reply, Reply):
            reply = says(reply)
        if reply.checked:
            reply = replace(reply, content=[_checked(each, reply, asked) for each in reply.content])
        self._paused = reply.stop_reason == "pause_turn"
        number = len(self.requests)
        signature = rules.signature(asked.body, len(asked.body["messages"]))
        content = [{"type": "thinking", "thinking": "", "signature": signature}] + [
            block | ({"id": f"toolu_{number}_{index}"} if block["type"] == "tool_use" else {})
            for index, block in enumerate(reply.content)
        ]
        refusal = {"type": "refusal", "category": "cyber", "explanation": None}
        message = {
            "id": f"msg_{number}",
            "type": "message",
            "role": "assistant",
            "model": asked.model,
            "content": content if reply.content else [],
            "stop_reason": reply.stop_reason,
            "stop_sequence": None,
            "stop_details": refusal if reply.stop_reason == "refusal" else None,
            "usage": {**self._input_usage(asked), "output_tokens": reply.output_tokens},
        }
        return streamed(message, reply.breaks_with) if asked.body.get("stream") else Answer(message)

    def _input_usage(self, asked):
        """Only the system prompt's caching is modelled."""
        system = rules.blocks(asked.body.get("system", ""))
        marked = any("cache_control" in block for block in system)
        cached = _tokens(asked.system) if marked else 0
        cached = cached if cached >= MIN_CACHED_TOKENS else 0
        hit = (asked.model, asked.system) in self._cached
        self._cached.add((asked.model, asked.system))
        return {
            "input_tokens": _tokens(json.dumps(asked.body)) - cached,
            "cache_creation_input_tokens": 0 if hit else cached,
            "cache_read_input_tokens": cached if hit else 0,
        }


def _checked(block, reply, asked):
    schema = rules.output_schema(asked.body)
    if reply.stop_reason == "tool_use" and block["type"] == "tool_use":
        assert asked.may_use_tools and block["name"] in asked.tools, f"Not offered: {block}"
        assert rules.fits(block["input"], asked.tools[block["name"]]["input_schema"]), block
    if reply.stop_reason == "end_turn" and schema:
        value = rules.completed(json.loads(block["text"]), schema)
        assert rules.fits(value, schema), f"Off the schema: {block}"
        return block | {"text": json.dumps(value)}
    return block


def _text(content):
    return "\n".join(block["text"] for block in rules.blocks(content) if block["type"] == "text")


def _tokens(text):
    return len(text) * 2 // 5
