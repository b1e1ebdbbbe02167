from collections import Counter

from routing.understand.builtin import corpus
from routing.understand.builtin.corpus import Label
from routing.understand.builtin.variations import with_variations


def test_no_example_stands_twice_or_under_two_labels():
    counts = Counter(text.removeprefix("@Relay ").lower() for text, _ in corpus.messages())
    assert [text for text, count in counts.items() if count > 1 or not text] == []


def test_everyone_spoken_to_in_a_conversation_is_known():
    people = {*corpus.PEOPLE, "Relay", "all"}
    for lines in corpus.conversations():
        assert {name for line in lines for name in (line.author, line.addressee)} <= people


def test_forbidding_a_run_asks_nothing_but_forbidding_in_code_is_never_taught_so():
    def unasked(text, label):
        varied = with_variations([(text, label)] * 300)
        return [text for text, label, _ in varied if label is Label.IGNORE]

    assert "don't ship web" in unasked("ship web", Label.RUN_ACTION)
    assert "don't log the token" not in unasked("log the token", Label.CODE_TASK)
