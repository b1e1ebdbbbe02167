"""The trained weights, and their cache on disk."""

import hashlib
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import FileLock

from routing.understand.builtin import network
from routing.understand.builtin.types import ModelUnavailable

PACKAGE = Path(__file__).parent
KEPT = 4  # Files of other versions, for processes that still run them.


@dataclass(frozen=True)
class Heads:
    center: np.ndarray  # These two standardise the encoder's rows.
    scale: np.ndarray
    intent: network.Weights
    phrases: np.ndarray
    addressee: np.ndarray
    whitening: np.ndarray  # Makes unrelated messages orthogonal, for corrections.

    def standardised(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.center) * self.scale

    def write(self, path: Path) -> None:
        arrays = {name: each for name, each in vars(self).items() if name != "intent"}
        arrays |= {f"intent.{name}": each for name, each in self.intent.items()}
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        partial.replace(path)

    @classmethod
    def read(cls, path: Path) -> "Heads | None":
        """None when the file is missing or damaged."""
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                arrays = dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None
        layers = [name for name in arrays if name.startswith("intent.")]
        intent = {name.removeprefix("intent."): arrays.pop(name) for name in layers}
        return cls(intent=intent, **arrays)


def fingerprint(package: Path = PACKAGE) -> str:
    """Changes with any example, and with the code that names the encoder and trains."""
    digest = hashlib.sha256()
    for path in sorted([*package.glob("*.py"), *package.glob("examples/*.txt")]):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:20]


_FINGERPRINT = fingerprint()  # Of the code that this process runs, though the files be upgraded.


def cached(folder: Path, train: Callable[[], Heads]) -> Heads:
    """Read the heads from the folder, or train them. Of several processes, only one trains."""
    path = folder / f"heads-{_FINGERPRINT}.npz"
    if heads := Heads.read(path):
        return heads
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "heads.lock"):
            if not (heads := Heads.read(path)):
                heads = train()
                _forget_old(folder)
                heads.write(path)
    except OSError as error:
        raise ModelUnavailable(f"Could not keep the trained model in {folder}: {error}") from error
    return heads


def _forget_old(folder: Path) -> None:
    for path in sorted(folder.glob("heads-*"), key=lambda each: each.stat().st_mtime)[:-KEPT]:
        path.unlink()
