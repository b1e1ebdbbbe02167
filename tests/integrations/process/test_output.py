import json
from base64 import b64encode
from itertools import groupby
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.process import mask
from integrations.process.masking import Masker
from integrations.process.output import HEAD, TAIL, Output

SECRET = 'tok/en+"é"-0123456789'


def plainly_masked(text, secrets):
    hidden = {
        place
        for secret in secrets
        for start in range(len(text))
        if text.startswith(secret, start)
        for place in range(start, start + len(secret))
    }
    runs = groupby(range(len(text)), hidden.__contains__)
    return "".join("***" if secret else "".join(text[i] for i in run) for secret, run in runs)


@given(
    st.lists(st.text("ab ", max_size=6), max_size=10),
    st.lists(st.text("ab", min_size=1, max_size=5), max_size=3),
)
def test_masking_in_chunks_equals_masking_the_whole(chunks, secrets):
    masker = Masker(secrets)
    shown = "".join(map(masker.feed, chunks)) + masker.feed("", final=True)
    assert shown == plainly_masked("".join(chunks), secrets)


@given(st.integers(1, 12))
def test_a_secret_is_masked_across_bytes_colours_and_line_ends(size):
    data = f"a\r\n{SECRET[:9]}\x1b[1;31m{SECRET[9:]}\x1b[0m\x00\rb".encode()
    output = Output([SECRET])
    for start in range(0, len(data), size):
        output.write(data[start : start + size])
        assert "t" not in output.text
    output.write(b"", final=True)
    assert output.text == "a\n***\nb"


@pytest.mark.parametrize(
    "printed",
    [
        quote(SECRET),
        json.dumps(SECRET),
        SECRET[:15],
        *(b64encode(f"{user}:{SECRET}".encode()).decode() for user in ("a", "ab", "abc")),
    ],
)
def test_common_encodings_and_a_cut_off_secret_are_masked(printed):
    assert len(mask(printed, [SECRET]).replace("***", "")) <= 12 < len(printed)


def test_each_line_of_a_long_secret_is_masked():
    key = "first-line-of-key\r\nsecond-line-of-key"
    assert mask("> second-line-of-key\n", [key]) == "> ***\n"


def test_text_that_cannot_start_a_secret_is_shown_at_once():
    assert Masker([SECRET]).feed("Building...") == "Building..."


def test_long_output_keeps_its_start_and_end_and_counts_the_rest():
    output = Output()
    for data in (b"S" * HEAD, b"m" * 1234, b"E" * TAIL):
        output.write(data)
    assert output.text == "S" * HEAD + "\n[1,234 characters left out]\n" + "E" * TAIL
