"""What the Messages API refuses with a 400, or has been seen to refuse."""

import base64
import hashlib
import json
import re

from jsonschema import Draft202012Validator

MODELS = {
    *("claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5", "claude-fable-5-2"),
    *("claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-4-5"),
}
IMAGE_STARTS = {
    "image/png": b"\x89PNG",
    "image/jpeg": b"\xff\xd8",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
}
MAX_IMAGE_CHARACTERS = 5 * 1024 * 1024
MAX_UNSTREAMED_TOKENS = 8192  # Stricter than the service: a longer reply can outlast a proxy.
FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking"),
    *("output_config", "cache_control", "stop_sequences", "metadata", "service_tier"),
    "stream",
}
KEYWORDS = {
    *("type", "enum", "const", "anyOf", "allOf", "$ref", "$defs", "default", "required"),
    *("pattern", "minItems", "format", "properties", "additionalProperties", "items"),
    *("title", "description"),
}
FORMATS = {
    *("date-time", "time", "date", "duration", "email"),
    *("hostname", "uri", "ipv4", "ipv6", "uuid"),
}
LEFT_OUT = object()
EMPTY = {"string": "", "array": [], "object": {}, "boolean": False, "null": None}
EMPTY |= {"number": 0.0, "integer": 0}
THINKING = {"claude-haiku-5-5": "disabled", "claude-sonnet-5-5": "between_tools"}


class Invalid(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Invalid(message)


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def output_schema(body):
    return body.get("output_config", {}).get("format", {}).get("schema")


def fits(value, schema):
    return Draft202012Validator(schema).is_valid(value)


def completed(value, schema, root=None):
    """`value` with the emptiest that fits for each property it leaves out, as Claude writes all."""
    root = root or schema
    if reference := schema.get("$ref"):
        schema = root["$defs"][reference.removeprefix("#/$defs/")]
    if "anyOf" in schema:
        options = (completed(value, option, root) for option in reversed(schema["anyOf"]))
        return next(
            (each for each in options if fits(each, {"$defs": root.get("$defs", {}), **schema})),
            value,
        )
    if value is LEFT_OUT and (choices := schema.get("enum") or "const" in schema):
        return schema["const"] if choices is True else "" if "" in choices else choices[0]
    if value is LEFT_OUT:
        value = EMPTY[schema["type"]]
    if isinstance(value, dict):
        properties = schema.get("properties", {}).items()
        return value | {
            name: completed(value.get(name, LEFT_OUT), each, root) for name, each in properties
        }
    if isinstance(value, list) and "items" in schema:
        return [completed(item, schema["items"], root) for item in value]
    return value


def signature(body, message_count):
    """Binds a thinking block to the system prompt, the tools and the messages before it."""
    prefix = [body.get("system"), body.get("tools"), body["messages"][:message_count]]
    return hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()


def check_request(body, *, paused=False):
    require(body.keys() <= FIELDS, f"Not permitted: {sorted(body.keys() - FIELDS)}")
    require(isinstance(body.get("max_tokens"), int), "max_tokens is required")
    require(0 < body["max_tokens"] <= 128_000, "max_tokens is out of range")
    thinking = body.get("thinking", {}).get("type", "adaptive")
    require(thinking in ("adaptive", THINKING.get(body["model"])), f"thinking cannot be {thinking}")
    forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
    require(not forced or body["model"] == "claude-haiku-5-5", "A tool cannot be forced")
    effort = body.get("output_config", {}).get("effort", "high")
    require(effort in ("low", "medium", "high", "xhigh", "max"), "Unknown effort")
    has_effort = "effort" in body.get("output_config", {})
    require(not (has_effort and body["model"] == "claude-haiku-4-5"), "effort is not supported")
    require(body.get("stream") or body["max_tokens"] <= MAX_UNSTREAMED_TOKENS, "Stream long calls")
    _check_messages(body, paused)
    _check_tools_and_schemas(body)


def _check_messages(body, paused):
    messages = body.get("messages")
    require(messages and messages[0]["role"] == "user", "The first message must be the user's")
    require(paused or messages[-1]["role"] == "user", "Prefill is not supported")
    awaited = []
    for position, message in enumerate(messages):
        content = blocks(message["content"])
        require(content, "A message cannot be empty")
        for block in content:
            require(block["type"] != "text" or block["text"].strip(), "Text cannot be empty")
            require(block["type"] != "document" or message["role"] == "user", "Misplaced document")
            if block["type"] == "image":
                _check_image(block["source"])
        results = [block for block in content if block["type"] == "tool_result"]
        require(content[: len(results)] == results, "tool_result blocks must come first")
        answered = sorted(block["tool_use_id"] for block in results)
        require(answered == sorted(awaited), "Each tool_use needs one tool_result right after it")
        awaited = [block["id"] for block in content if block["type"] == "tool_use"]
        if message["role"] == "assistant" and (awaited or content[0]["type"] == "thinking"):
            signed = {"type": "thinking", "thinking": "", "signature": signature(body, position)}
            require(content[0] == signed, "Invalid `signature` in `thinking` block")


def _check_image(source):
    require(source["media_type"] in IMAGE_STARTS, "Unsupported image media type")
    require(len(source["data"]) <= MAX_IMAGE_CHARACTERS, "image exceeds 5 MB maximum")
    data = base64.b64decode(source["data"], validate=True)
    require(data.startswith(IMAGE_STARTS[source["media_type"]]), "Could not process image")


def _check_tools_and_schemas(body):
    tools = body.get("tools", [])
    names = [tool["name"] for tool in tools]
    require(all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names), "Bad tool name")
    require(len(set(names)) == len(names), "Tool names must be unique")
    # The service allows some of each, but has a hidden limit on the grammar that they add to.
    require(not any(tool.get("strict") for tool in tools), "Schema is too complex: a strict tool")
    schema, unions = output_schema(body) or {}, 0
    for node in _walk(schema, schema):
        _check_schema_node(node)
        properties = node.get("properties", {})
        optional = sorted(properties.keys() - set(node.get("required", ())))
        require(not optional, f"Schema is too complex: {optional} are optional")
        unions += sum(
            "anyOf" in each or isinstance(each.get("type"), list) for each in properties.values()
        )
    require(unions <= 16, f"{unions} union-typed properties; at most 16")


def _walk(node, root, entered=()):
    yield node
    if reference := node.get("$ref"):
        name = reference.removeprefix("#/$defs/")
        require(name in root.get("$defs", {}), "Only local references are supported")
        require(name not in entered, "Recursive schemas are not supported")
        yield from _walk(root["$defs"][name], root, (*entered, name))
    children = [*node.get("properties", {}).values(), *node.get("anyOf", ())]
    children += [*node.get("allOf", ()), *([node["items"]] if "items" in node else ())]
    for child in children:
        yield from _walk(child, root, entered)


def _check_schema_node(node):
    require(node.keys() <= KEYWORDS, f"Unsupported keywords: {sorted(node.keys() - KEYWORDS)}")
    if node.get("type") == "object":
        require(node.get("additionalProperties") is False, "additionalProperties must be false")
    require(node.get("minItems", 0) in (0, 1), "minItems must be 0 or 1")
    require(node.get("format", "date") in FORMATS, "Unsupported format")
    require(not re.search(r"\(\?<?[=!]|\\[1-9b]", node.get("pattern", "")), "Unsupported pattern")
    require(not any("$ref" in part for part in node.get("allOf", ())), "allOf cannot hold $ref")
    require(not any(isinstance(each, dict | list) for each in node.get("enum", ())), "Bad enum")
