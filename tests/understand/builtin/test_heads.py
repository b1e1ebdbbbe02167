import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from routing.understand.builtin import ModelUnavailable, corpus, heads
from routing.understand.builtin.encoder import shared_encoder
from routing.understand.builtin.training import train

FEW = corpus.messages()[::100]


@pytest.fixture(scope="module")
def trained():
    return train(shared_encoder(), FEW)


@pytest.fixture
def trainer(trained):
    def trainer():
        trainer.calls += 1
        return trained

    trainer.calls = 0
    return trainer


def test_the_same_examples_give_the_same_heads(trained):
    np.testing.assert_equal(vars(train(shared_encoder(), FEW)), vars(trained))


def test_of_many_starting_at_once_one_trains_and_the_rest_read_its_heads(
    tmp_path, trainer, trained
):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: heads.cached(tmp_path / "new", trainer), range(4)))
    assert trainer.calls == 1
    for result in results:
        np.testing.assert_equal(vars(result), vars(trained))


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:9999], lambda data: data[:500] + b"no" + data[502:]],
)
def test_a_damaged_file_is_trained_again(tmp_path, trainer, damage):
    heads.cached(tmp_path, trainer)
    [path] = tmp_path.glob("*.npz")
    path.write_bytes(damage(path.read_bytes()))
    heads.cached(tmp_path, trainer)
    heads.cached(tmp_path, trainer)
    assert trainer.calls == 2


def test_old_versions_do_not_pile_up(tmp_path, trainer):
    for version in range(9):
        (tmp_path / f"heads-{version}.npz").touch()
    heads.cached(tmp_path, trainer)
    assert len(list(tmp_path.glob("*.npz"))) == heads.KEPT + 1


def test_a_folder_that_cannot_be_made_is_named(tmp_path, trainer):
    (tmp_path / "taken").touch()
    with pytest.raises(ModelUnavailable, match="taken"):
        heads.cached(tmp_path / "taken", trainer)


@pytest.mark.parametrize("changed", ["examples/ignore.txt", "network.py"])
def test_a_change_to_examples_or_code_changes_the_key(tmp_path, changed):
    copy = shutil.copytree(heads.PACKAGE, tmp_path / "copy")
    assert heads.fingerprint(copy) == heads.fingerprint()
    with (copy / changed).open("a") as file:
        file.write("more\n")
    assert heads.fingerprint(copy) != heads.fingerprint()
