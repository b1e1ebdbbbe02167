"""The sentence encoder: a small transformer, downloaded once and run on the CPU."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

from routing.understand.builtin.types import ModelUnavailable

REPO = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}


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
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(fetch(TOKENIZER)).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Workers run side by side; a pool would only spin.
        self._session = onnxruntime.InferenceSession(
            fetch(WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text, padding=None).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._session.run(None, feed)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


@cache
def shared_encoder() -> Encoder:
    return Encoder()
