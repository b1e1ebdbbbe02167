"""Checks a request against the fake's schema, Linear's own, and Linear's limit on complexity."""

from functools import cache
from pathlib import Path

import graphql
from graphql.execution.values import get_variable_values

from tests.fakes.trackers import SPECS

MAX_COMPLEXITY = 10_000


def check(query, variables):
    """Return the parsed query."""
    document = _validated(query)
    operation, *fragments = document.definitions
    definitions = operation.variable_definitions or ()
    if vendor := _vendor_schema():
        problems = get_variable_values(vendor, definitions, variables)
        assert not isinstance(problems, list), problems
    defaults = {
        one.variable.name.value: graphql.value_from_ast_untyped(one.default_value)
        for one in definitions
        if one.default_value
    }
    named = {fragment.name.value: fragment for fragment in fragments}
    assert _cost(operation, defaults | variables, named) <= MAX_COMPLEXITY
    return document


@cache
def schema():
    return graphql.build_schema(Path(__file__).with_name("linear.graphql").read_text())


def _cost(node, variables, fragments):
    """0.1 for a scalar and 1 for an object. A connection multiplies its nodes by `first`."""

    def arguments(of):
        values = of.arguments or ()
        return {
            one.name.value: graphql.value_from_ast_untyped(one.value, variables) for one in values
        }

    total = 0
    for part in node.selection_set.selections:
        if not all(arguments(include)["if"] for include in part.directives or ()):
            continue
        if isinstance(part, graphql.FragmentSpreadNode):
            total += _cost(fragments[part.name.value], variables, fragments)
        elif not part.selection_set:
            total += 0.1
        else:
            own = 0 if "first" in arguments(part) else 1
            times = arguments(node)["first"] if part.name.value == "nodes" else 1
            total += times * (own + _cost(part, variables, fragments))
    return total


@cache
def _vendor_schema():
    path = SPECS / "linear-schema.graphql"
    return path.exists() and graphql.build_schema(path.read_text("utf-8"), assume_valid=True)


@cache
def _validated(query):
    document = graphql.parse(query)
    for one in filter(None, (schema(), _vendor_schema())):
        assert graphql.validate(one, document) == []
    return document
