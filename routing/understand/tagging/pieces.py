"""The word pieces and the words that the model knows."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

FOLDER = Path(__file__).parent / "model"
MAX_PIECES_IN_A_WORD = 3  # The first few say enough, and a hash would fill a window.
MAX_WORD_LENGTH = 40
UNKNOWN, FIRST, LAST = 100, 101, 102


@cache
def _tokenizer() -> Any:
    return Tokenizer.from_file(FOLDER / "tokenizer.json").compile()


@lru_cache(maxsize=50_000)
def pieces_of(word: str) -> tuple[int, ...]:
    ids = _tokenizer().encode(word[:MAX_WORD_LENGTH], add_special_tokens=False, padding=None).ids
    return tuple(ids[:MAX_PIECES_IN_A_WORD]) or (UNKNOWN,)


@cache
def work_words() -> dict[str, None]:
    """The words of the training data, commonest first. Typos are mended to these."""
    return dict.fromkeys((FOLDER / "words.txt").read_text("utf-8").split())


def is_known(word: str) -> bool:
    return word in work_words() or _tokenizer().token_to_id(word) is not None
