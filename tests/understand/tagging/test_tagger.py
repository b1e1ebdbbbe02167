import os
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing.understand.tagging import encoding, network
from routing.understand.tagging.encoding import MAX_PIECES, Setting
from routing.understand.tagging.labels import Kind, Role
from routing.understand.tagging.spotter import spot
from routing.understand.tagging.tagger import setting_of, tag
from routing.understand.training.markup import tagged
from routing.understand.types import ReaderInput, Turn
from routing.understand.vocabulary import Name, Team, Vocabulary

# None of these names is in the training data.
NAMES = Vocabulary(
    repos=(Name("ledger"),),
    actions=(Name("ship", ("deploy",), (("environment", ("staging", "production")),)),),
    people=("Wanjiru", "Otto"),
    teams=(Team("Kernel", "KRN"),),
    statuses=("Todo", "Simmering", "Done"),
    labels=("bug", "papercut"),
    projects=("Bluebird",),
)


def read(text, **more):
    return tag(ReaderInput(text=text, vocabulary=NAMES, **more))


def outline(tagging):
    return [
        (
            part.kind,
            part.question_kind or part.unsupported,
            [(span.role, span.text) for span in part.spans if span.role is not Role.NONE],
        )
        for part in tagging.parts
    ]


def test_the_model_file_matches_its_labels_and_is_small():
    assert network.session().get_outputs()[0].shape[-1] == sum(map(len, encoding.HEADS.values()))
    assert network.MODEL.stat().st_size < 25_000_000
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_model_trained_on_other_labels_is_refused(monkeypatch):
    monkeypatch.setitem(encoding.HEADS, "role", tuple(reversed(Role)))
    with pytest.raises(network.StaleModel, match="make train"):
        network.session.__wrapped__()


@pytest.mark.parametrize(
    "markup",
    [
        "<change>move [ticket KRN-4] to [status Simmering]",
        "<change>_give [ticket krn-4] to [assignee Wanjiru]_",
        "<change>[close close] [ticket KRN-4] <run>and [action deploy] [repo ledger]",
        "<create>file a [label bug]: [title the lamp flickers at night], assign to [assignee Otto]",
        "<read>list [if_label papercut] tickets assigned to [if_assignee Otto]",
        "<run>[action ship] [repo ledger] to [parameter prod] [wait_checks once CI passes]",
        "<forbidden>don't close [ticket KRN-4]",
        "<cannot:merge>merge PR 12",
        "<question:history>who last touched ledger.py?",
        "<code_task>add a timeout to the mail client",
    ],
)
def test_it_reads_a_workspace_that_it_never_saw(markup):
    text, wanted = tagged(f"@Relay {markup}", NAMES)
    assert outline(read(text)) == outline(wanted)


def test_a_request_at_the_end_of_a_long_message_is_read():
    talk = "We went through the board this morning and it took ages. " * 40
    last = read(f"{talk}@Relay close KRN-4").parts[-1]
    assert last.kind is Kind.CHANGE
    assert [span.text for span in last.having(Role.TICKET)] == ["KRN-4"]


@pytest.mark.parametrize("block", ["```close KRN-4```", "> close KRN-4"])
def test_a_command_in_a_code_block_or_a_quoted_line_is_not_read(block):
    assert not any(part.having(Role.CLOSE) for part in read(f"@Relay\n{block}").parts)


def test_the_model_is_told_what_relay_last_said():
    thread = (Turn("Relay", "Which one: KRN-1 or KRN-2?"), Turn("Otto", "hm"))
    request = ReaderInput(text="x", author="Bo", addressed=False, thread=thread, vocabulary=NAMES)
    assert setting_of(request) == set(Setting) - {Setting.AFTER_RELAY, Setting.SHOWED_RUN}


BITS = ["close", "KRN-4", "and", '"', "\n", "supercalifragilistic", "```", "*", "🎉", "ship it."]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.sampled_from(BITS), max_size=12), st.sampled_from([1, 20]))
def test_every_word_is_in_one_span_of_one_part(bits, times):
    text = " ".join(bits * times)
    tagging, words = read(text), spot(text, NAMES)
    assert [w for part in tagging.parts for span in part.spans for w in span.words] == words
    assert sum(tagging.intents.values()) == pytest.approx(1)
    windows = list(network.windows(words))
    assert all(len(encoding.encode(words[a:b], ()).pieces) <= MAX_PIECES for a, b in windows)
    assert all(one[0] < other[0] < one[1] for one, other in pairwise(windows))


def test_a_musing_that_opens_with_relays_name_is_for_relay():
    assert read("@Relay I guess KRN-7 can be closed").parts[0].kind is Kind.CHANGE
    assert read("@Relay don't close KRN-7").intent == "ignore"
