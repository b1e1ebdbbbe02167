"""The sentence encoder: a small transformer, downloaded once and run on the CPU."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from routing.understand.builtin import graph
from routing.understand.builtin.types import ModelUnavailable

REPO = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
# The fourth of six layers still has the word order and mood that tell a request from a report.
LAYER = "/encoder/layer.3/output/LayerNorm/Add_1_output_0"
WIDTH = 384


def fetch(filename: str) -> Path:
    """The checked file, from the Hugging Face cache. Only a missing file is asked of the hub."""
    cached = try_to_load_from_cache(REPO, filename, revision=REVISION)
    path = Path(cached if isinstance(cached, str) else _download(filename))
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256[filename]:
            raise ModelUnavailable(
                f"{path} is not the file that Relay expects: its SHA-256 differs."
                f" Delete {path.resolve()} and start again to download it afresh."
            )
    return path


def _download(filename: str) -> str:
    try:
        return hf_hub_download(REPO, filename, revision=REVISION)
    except Exception as error:  # The hub passes on its HTTP client's errors as well as its own.
        raise ModelUnavailable(
            f"Could not download {filename} of {REPO} from Hugging Face ({type(error).__name__})."
            " Relay needs it once. Check the network, set HF_ENDPOINT to a mirror, or copy the"
            " Hugging Face cache from a machine that has it."
        ) from error


class Encoder:
    def __init__(self, layer: str = LAYER) -> None:
        self._tokenizer = Tokenizer.from_file(fetch(TOKENIZER)).compile()
        self._first, self._last = self._tokenizer.encode("", padding=None).ids
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Workers run side by side; a pool would only spin.
        options.log_severity_level = 3  # It would warn of each weight that the cut leaves unused.
        model = graph.up_to(fetch(WEIGHTS).read_bytes(), layer)
        self._session = onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"]
        )

    def tokenize(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, padding=None).ids

    def knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def states(self, ids: list[int]) -> np.ndarray:
        """A row for each token, and for the marks at both ends."""
        tokens = np.array([[self._first, *ids, self._last]], dtype=np.int64)
        zeros = np.zeros_like(tokens)
        feed = {"input_ids": tokens, "attention_mask": zeros + 1, "token_type_ids": zeros}
        return self._session.run(None, feed)[0][0]


@cache
def shared_encoder() -> Encoder:
    return Encoder()
