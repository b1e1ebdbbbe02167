"""A reply that puts one name in the place of another, in the request that waits."""

import pytest

from tests.support.operations import change, comment
from tests.understand.assembly.reading import exchange, one


@pytest.mark.parametrize(
    ("wait", "reply", "new"),
    [
        ("friday at 3pm", "<change>do it [due thursday]", "thursday 3pm"),
        ("friday at 3pm", "<run>no, [wait_time 5pm] not 3pm", "friday 5pm"),
        ("in 30 minutes", "<run>make [wait_time it an hour]", "an hour"),
        ("friday at 3pm", "<run>actually [wait_time in 2 hours]", "2 hours"),
    ],
)
def test_a_new_day_keeps_the_hour_and_a_new_hour_the_day(wait, reply, new):
    request = one(reply, *exchange(f"<run>[action build] [wait_time {wait}]", "Run build?"))

    assert (request.action, request.wait) == ("build", new)
    assert (request.amends, request.stated) == (True, False)


@pytest.mark.parametrize(
    ("reply", "body", "more"),
    [
        ("[due tuesday], not [old monday]", "case 88 ships tuesday", ()),
        ("make it case [ticket 89]", "case 89 ships monday", ()),
        ("[due tuesday]", "case 88 ships monday", (change("ENG-4", "due", "tuesday"),)),
        ("and [estimate 3] points", "case 88 ships monday", (change("ENG-4", "estimate", "3"),)),
    ],
)
def test_a_word_of_a_comment_is_replaced_unless_a_field_may_be_meant(reply, body, more):
    asked = "<change>comment on [ticket ENG-4]: [comment case 88 ships monday]"

    request = one(f"<change>{reply}", *exchange(asked, "Comment on ENG-4?"))

    assert request.operations == (comment("ENG-4", body), *more)
