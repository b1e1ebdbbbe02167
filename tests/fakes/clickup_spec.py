"""Checks a request against ClickUp's OpenAPI file, allowing for the file's known mistakes."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from tests.fakes.trackers import SPECS

LIST_FILTERS = ("statuses", "assignees", "tags")
SCALARS = {"integer": r"\d+", "number": r"\d+", "boolean": "true|false"}


def check(call):
    if not (spec := _spec()):
        return
    path = call.path.removeprefix("/api")
    # The file describes version 2 only. This follows developer.clickup.com/reference/movetask.
    if path.startswith("/v3/"):
        assert re.fullmatch(r"/v3/workspaces/\d+/tasks/\w+/home_list/\d+", path)
        assert call.json.keys() <= {"move_custom_fields", "status_mappings"}
        assert isinstance(call.json.get("move_custom_fields", False), bool)
        for mapping in call.json.get("status_mappings", ()):
            assert mapping.keys() == {"source_status_id", "destination_status_id"}
            assert all(isinstance(status, str) for status in mapping.values())
        return
    template = next(
        one for one in spec["paths"] if re.fullmatch(re.sub("{.*?}", "[^/]+", one), path)
    )
    operation = spec["paths"][template][call.method.lower()]
    declared = {parameter["name"]: parameter for parameter in operation.get("parameters", ())}
    if template == "/v2/list/{list_id}/task":  # On the wire, these names end in brackets.
        declared |= {f"{name}[]": declared[name] for name in declared.keys() & LIST_FILTERS}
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

    update = spec["paths"]["/v2/task/{task_id}"]["put"]["requestBody"]["content"]
    for clearable in ("priority", "due_date", "points"):
        schema = update["application/json"]["schema"]["properties"][clearable]
        schema["type"] = [schema["type"], "null"]
    return spec
