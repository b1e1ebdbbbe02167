"""The fakes check each request against the vendor's spec. These tests skip when they cannot."""

from email.message import Message

import pytest
from jsonschema import ValidationError

from tests.fakes import clickup_spec, linear_spec
from tests.fakes.server import Call
from tests.fakes.trackers import SPECS


def needs(name):
    reason = f"No request was checked against {name}. Set TEST_SPECS to its folder."
    return pytest.mark.skipif(not (SPECS / name).exists(), reason=reason)


@needs("linear-schema.graphql")
def test_requests_are_checked_against_linears_schema():
    query = "query Q($f: IssueFilter) { issues(filter: $f, first: 1) { nodes { id } } }"
    linear_spec.check(query, {"f": {"estimate": {"gte": 1}}})

    with pytest.raises(AssertionError, match="points"):
        linear_spec.check(query, {"f": {"points": {"gte": 1}}})


@needs("clickup-v2-openapi.json")
def test_requests_are_checked_against_clickups_spec():
    body = b'{"comment_text": "Done", "resolved": false}'

    with pytest.raises(ValidationError, match="assignee"):
        clickup_spec.check(Call("PUT", "/api/v2/comment/1", {}, Message(), body))


def test_a_query_over_linears_limit_on_complexity_is_refused():
    query = "{ issues(first: 250) { nodes { labels(first: 50) { nodes { id } } } } }"

    with pytest.raises(AssertionError):
        linear_spec.check(query, {})
