import shlex

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from routing.workspaces.actions.parameters import Parameter, check_command, fill_command


@given(st.text(max_size=6) | st.text("a1 -;$`'\n./{}=", max_size=6))
def test_an_accepted_value_is_one_inert_word(typed):
    if value := Parameter(name="x", pattern="(?s).*").accept(typed):
        assert shlex.quote(value) == value and not value.startswith("-")
        assert fill_command(["make", "{x}"], {"x": value}) == ["make", value]


def test_a_pattern_must_match_the_whole_value():
    version = Parameter(name="version", pattern=r"\d+|next")
    assert [version.accept(typed) for typed in ("`12`", "12x", "xnext")] == ["12", None, None]


def test_a_pattern_that_would_backtrack_for_ever_is_harmless():
    assert Parameter(name="x", pattern="(a+)+b").accept("a" * 199) is None


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"choices": ("a",), "pattern": "a"},
        {"choices": ("--force",)},
        {"pattern": "a)|(b"},
        {"pattern": r"\d+", "default": "x"},
        {"name": "two words", "pattern": "a"},
    ],
)
def test_a_broken_parameter_is_refused(fields):
    with pytest.raises(ValidationError):
        Parameter(**{"name": "x", **fields}).check()


@pytest.mark.parametrize(
    "command", ["{x}", "bin/{x}", "rm -{x}", "rm --no-{x}", "sh -c 'rm --{x}'", "echo {typo}", ""]
)
def test_a_parameter_cannot_be_put_where_it_picks_the_program_or_a_flag(command):
    with pytest.raises(ValidationError):
        check_command(shlex.split(command), ["x"])


def test_other_programs_braces_are_left_alone():
    command = ["tool", "--to={x}", "${x}", "%{x}", "{{x}}", "HEAD^{commit}", "{}"]
    check_command(command, ["x"])
    assert fill_command(command, {"x": "eu"}) == ["tool", "--to=eu", *command[2:]]
