from routing.understand.tagging.encoding import HEADS
from routing.understand.tagging.labels import Kind, Role
from routing.understand.training import patterns, prepare
from routing.understand.training.messages import SOURCES, Writer


def test_the_patterns_teach_every_label():
    rows = list(prepare.rows(Writer(1), 6000, SOURCES))
    for head, labels in {"role": list(Role), "kind": list(Kind)}.items():
        taught = {HEADS[head][at] for row in rows for right in row["targets"][head] for at in right}
        assert set(labels) - taught == set()


def test_the_same_seed_gives_the_same_messages():
    assert list(prepare.rows(Writer(3), 50, SOURCES)) == list(prepare.rows(Writer(3), 50, SOURCES))


def test_held_out_examples_are_not_trained_on():
    trained, held_out = (patterns.load(held_out=held)["written.change"] for held in (False, True))
    assert held_out
    assert not any(example in trained for example in held_out)
