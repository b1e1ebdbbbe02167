"""What the Messages API refuses with a 400."""

import hashlib
import json
import re

from jsonschema import Draft202012Validator

MODELS = {"claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5", "claude-fable-5-2"}
FIELDS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking"),
    *("output_config", "cache_control", "stop_sequences", "metadata", "service_tier"),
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
        results = [block for block in content if block["type"] == "tool_result"]
        require(content[: len(results)] == results, "tool_result blocks must come first")
        answered = sorted(block["tool_use_id"] for block in results)
        require(answered == sorted(awaited), "Each tool_use needs one tool_result right after it")
        awaited = [block["id"] for block in content if block["type"] == "tool_use"]
        if message["role"] == "assistant" and (awaited or content[0]["type"] == "thinking"):
            signed = {"type": "thinking", "thinking": "", "signature": signature(body, position)}
            require(content[0] == signed, "Invalid `signature` in `thinking` block")


def _check_tools_and_schemas(body):
    tools = body.get("tools", [])
    names = [tool["name"] for tool in tools]
    require(all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names), "Bad tool name")
    require(len(set(names)) == len(names), "Tool names must be unique")
    schemas = [tool["input_schema"] for tool in tools if tool.get("strict")]
    require(len(schemas) <= 20, "At most 20 strict tools")
    if output_schema(body) is not None:
        schemas.append(output_schema(body))
    optional = unions = 0
    for schema in schemas:
        for node in _walk(schema, schema):
            _check_schema_node(node)
            properties = node.get("properties", {})
            optional += len(properties.keys() - set(node.get("required", ())))
            unions += sum(
                "anyOf" in each or isinstance(each.get("type"), list)
                for each in properties.values()
            )
    require(optional <= 24, f"{optional} optional properties; at most 24")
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
