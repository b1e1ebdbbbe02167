import pytest

from routing.understand.tagging.addressee import chance
from routing.understand.types import ReaderInput, Turn

ALONE = ["Ana: @Relay who has ENG-4?", "Relay: Bo has it."]


def for_relay(lines, commands=0):
    *thread, last = (Turn(*line.split(": ", 1)) for line in lines)
    request = ReaderInput(text=last.text, author=last.author, addressed=False, thread=tuple(thread))
    return chance(request, commands=commands)


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["Ana: since when?"], True),
        (["Ana: give it to @Chen"], True),
        (["Ana: @Chen can you look?"], False),
        (["Bo: Ana, do you need it today?", "Ana: yes please"], False),
        (["Ana: @Bo how far along are you?", "Bo: nearly there"], False),
        (["Bo: Ana, do you need it today?", "Ana: Relay, when is it due"], True),
    ],
)
def test_people_answer_whoever_spoke_to_them(lines, wanted):
    assert (for_relay(ALONE + lines) > 0.5) is wanted


def test_a_command_is_likelier_for_relay_unless_it_opens_with_a_mention():
    lines = [*ALONE, "Bo: I have no time for it"]
    assert for_relay([*lines, "Ana: unassign it"], 1) > 0.5 > for_relay([*lines, "Ana: oh dear"])
    assert for_relay([*lines, "Ana: @Bo close it"], 1) < 0.1
