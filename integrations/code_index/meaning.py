"""A small sentence model, which tells apart files that the question's words fit equally well."""

import logging
from collections.abc import Callable
from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer

REPO = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
MAX_TOKENS = 96

Embedder = Callable[[str], np.ndarray]
logger = logging.getLogger(__name__)


def download() -> None:
    """Search works without the model, a little less well, so a failure is only logged."""
    try:
        for name in FILES:
            if not _cached(name):
                hf_hub_download(REPO, name, revision=REVISION)
    except Exception as error:  # The hub passes on its HTTP client's errors as well as its own.
        logger.warning("Could not download %s for code search (%s).", REPO, type(error).__name__)


def embedder() -> Embedder | None:
    """Turns text into a unit vector. None until the model has been downloaded."""
    weights, vocabulary = map(_cached, FILES)
    return _load(weights, vocabulary) if weights and vocabulary else None


def _cached(name: str) -> str:
    path = try_to_load_from_cache(REPO, name, revision=REVISION)
    return path if isinstance(path, str) else ""


@cache
def _load(weights: str, vocabulary: str) -> Embedder:
    import onnxruntime

    tokenizer = Tokenizer.from_file(vocabulary).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Workers run side by side; a pool would only spin.
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def embed(text: str) -> np.ndarray:
        *ids, end = tokenizer.encode(text, padding=None).ids
        tokens = np.array([[*ids[:MAX_TOKENS], end]], dtype=np.int64)
        zeros = np.zeros_like(tokens)
        feed = {"input_ids": tokens, "attention_mask": zeros + 1, "token_type_ids": zeros}
        vector = session.run(None, feed)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    return embed
