import numpy as np
import onnxruntime
import pytest
from huggingface_hub import constants

from routing.understand.builtin import ModelUnavailable, encoder, graph


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    return tmp_path


def test_a_file_with_another_hash_is_refused(empty_cache):
    model = empty_cache / f"models--{encoder.REPO.replace('/', '--')}"
    path = model / "snapshots" / encoder.REVISION / encoder.TOKENIZER
    path.parent.mkdir(parents=True)
    path.write_text("{}")
    with pytest.raises(ModelUnavailable, match="SHA-256 differs"):
        encoder.fetch(encoder.TOKENIZER)


def test_a_failed_download_says_what_to_do(empty_cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailable, match=r"Could not download tokenizer\.json.*HF_ENDPOINT"):
        encoder.fetch(encoder.TOKENIZER)


def test_a_model_cut_at_its_end_gives_what_the_whole_model_gives():
    whole = onnxruntime.InferenceSession(encoder.fetch(encoder.WEIGHTS))
    cut = encoder.Encoder("last_hidden_state")
    ids = cut.tokenize("login is broken")
    tokens = np.array([[101, *ids, 102]])
    feed = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
    assert cut.states(ids) == pytest.approx(whole.run(None, feed)[0][0], abs=1e-4)


def test_the_cut_leaves_out_the_upper_layers():
    model = graph.up_to(encoder.fetch(encoder.WEIGHTS).read_bytes(), encoder.LAYER)
    assert model.count(b'"\x07Softmax') == 4  # The operator's name, once in each layer.
