"""Checks a request against ClickUp's OpenAPI file, allowing for the file's known mistakes."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from tests.fakes.trackers import SPECS

SCALARS = {"integer": r"\d+", "number": r"\d+", "boolean": "true|false"}


def check(call):
    if not (spec := _spec()):
        return
    path = call.path.removeprefix("/api")
    template = next(
        one for one in spec["paths"] if re.fullmatch(re.sub("{.*?}", "[^/]+", one), path)
    )
    operation = spec["paths"][template][call.method.lower()]
    declared = {parameter["name"]: parameter for parameter in operation.get("parameters", ())}
    in_path = zip(template.split("/"), path.split("/"), strict=True)
    given = call.query | {name[1:-1]: [value] for name, value in in_path if name.startswith("{")}
    for name, values in given.items():
        pattern = SCALARS.get(declared[name]["schema"]["type"], ".+")
        assert all(re.fullmatch(pattern, value) for value in values), (name, values)
    for name, parameter in declared.items():
        assert not parameter.get("required") or name in given or name in call.headers, name
    if call.body:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        Draft202012Validator(spec).evolve(schema=schema).validate(call.json)
        assert "$ref" in schema or call.json.keys() <= schema["properties"].keys()


@cache
def _spec():
    path = SPECS / "clickup-v2-openapi.json"
    if not path.exists():
        return None
    spec = json.loads(path.read_bytes())

    def update_schema(path):
        return spec["paths"][path]["put"]["requestBody"]["content"]["application/json"]["schema"]

    for clearable in ("priority", "due_date"):
        update_schema("/v2/task/{task_id}")["properties"][clearable]["type"] = ["integer", "null"]
    # The file demands an assignee on each edit of a comment, though most comments have none.
    update_schema("/v2/comment/{comment_id}")["required"].remove("assignee")
    return spec
