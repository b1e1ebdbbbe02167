import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.never_acts import COMMANDS, FRAMES, VOCABULARY
from routing.understand.grammar import read_command
from routing.understand.grammar.guesses import guess_action, guess_operations
from routing.understand.grammar.words import plain
from routing.understand.old_operations import Comment

commands = st.sampled_from(list(COMMANDS))
openings = st.sampled_from(["", "@Relay ", "Relay, ", "hey @relay: please ", "OK, now ", " \n"])
closings = st.sampled_from(["", " please", " @Relay", ", thanks!", "\n"])
hedges = st.sampled_from([frame for frames in FRAMES.values() for frame in frames])
pieces = [*" ".join(COMMANDS).split(), *"\"'`“”\n,.?:=İſß\\{}", "@Relay", "and", "it", "٣", "²"]
word_salad = st.lists(st.sampled_from(pieces), max_size=12).map(" ".join)


def read(text):
    return read_command(text, VOCABULARY)


@given(commands, openings, closings)
def test_politeness_and_mentions_change_nothing(command, opening, closing):
    assert read(opening + command + closing) == read(command)


@given(
    commands, st.sampled_from([str.upper, str.lower, str.title]), st.sampled_from(["  ", "\u00a0"])
)
def test_case_and_spacing_change_only_the_authors_words(command, recase, space):
    def gist(text):
        return " ".join(repr(read(text)).lower().replace("\\xa0", " ").split())

    assert gist(recase(command).replace(" ", space)) == gist(command)


@settings(max_examples=400)
@given(
    commands, hedges, st.sampled_from(["", "@Relay ", "Relay, "]), st.sampled_from([str, str.upper])
)
def test_a_hedged_command_is_never_stated(command, frame, opening, recase):
    found = read(opening + recase(frame.format(do=command, did=COMMANDS[command])))

    assert found is None or not found.stated


@given(st.text(st.characters(exclude_characters='"“”„«»', exclude_categories=["Cs"]), max_size=80))
def test_a_quoted_comment_arrives_as_typed(words):
    body = f"a{words}z"
    command = read(f"comment on ENG-4: “{body}”")

    assert (command.operations, command.stated) == ((Comment(ticket="ENG-4", body=body),), True)


@settings(max_examples=400)
@given(word_salad | st.text(max_size=60))
def test_any_text_is_read_and_only_a_whole_parse_is_stated(text):
    command = read(text)

    assert len(plain(text)) == len(text)
    assert command is None or not command.stated or (command.exact and not command.hedge)
    assert not guess_operations(text).stated
    assert not guess_action(text, VOCABULARY).stated


@pytest.mark.parametrize("unit", [" ", "'a ", '"', "please, ", "set my ", "close ENG-4 ", "when "])
def test_the_longest_message_does_not_hide_its_condition(unit):
    found = read("close ENG-4 " + unit * (40_000 // len(unit)) + " if CI passes")

    assert found is None or not found.stated
