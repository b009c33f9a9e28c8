"""Python's values, as the JSON and the files that the program reads."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from ._gymnasium import export_gymnasium

# A longer vector goes in a file, since a command line may hold as few as 32,000 characters.
LONGEST_INLINE_VECTOR = 256


class Inputs:
    """The files that stand for one call's arrays, frames and environments."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.keys: dict[Path, str] = {}  # of each file

    def text(self, value: Any, key: str = "") -> str:
        """Return the value of a dotted key, or a whole experiment, as one line of JSON."""
        return json.dumps(self._plain(value, key), ensure_ascii=False)

    def reword(self, message: str) -> str:
        """Name each file by its key, and leave out places that the caller never saw."""
        for path, key in self.keys.items():
            message = message.replace(f"{key}: {path}", key).replace(str(path), key)
        return message.replace("standard input:1: ", "").replace("--set: ", "")

    def fingerprint(self, texts: Iterable[str]) -> str:
        """Return a hash of the texts and the files that does not depend on where the files are."""
        digest = hashlib.sha256(repr(list(texts)).replace(self.folder.name, "").encode())
        for path in self.keys:
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def _plain(self, value: Any, key: str) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Fraction | Decimal):
            return str(value)
        if _is_sparse(value):  # before Mapping, which a DOK matrix also is
            return self._sparse(value, key)
        if isinstance(value, Mapping):
            prefix = f"{key}." if key else ""
            return {str(k): self._plain(v, f"{prefix}{k}") for k, v in value.items()}
        if isinstance(value, list | tuple | range) or _is_swept_array(value, key):
            return [self._plain(item, f"{key}[{i}]") for i, item in enumerate(value)]
        if hasattr(value, "unwrapped"):
            path = self._new_file(key, ".json")
            export_gymnasium(value, path)
            return str(path)
        if hasattr(value, "columns") and hasattr(value, "to_pandas"):  # Polars and Arrow
            return self._frame(value.to_pandas(), key)
        if hasattr(value, "to_csv"):
            return self._frame(value, key)
        if hasattr(value, "__array__"):
            return self._array(value, key)
        raise TypeError(
            f"{key or 'the experiment'}: tdsde cannot take a {type(value).__name__}; give a number,"
            " text, a list, a dict, an array, a data frame, a sparse matrix or an environment"
        )

    def _array(self, value: Any, key: str) -> Any:
        import numpy as np

        if np.ma.is_masked(value):
            value = value.astype(float).filled(np.nan)
        array = np.asarray(value)
        if array.ndim == 0:
            return self._plain(array.item(), key)
        if array.dtype == bool:
            array = array.astype(int)
        is_short = array.ndim == 1 and array.size <= LONGEST_INLINE_VECTOR
        if is_short or array.dtype.kind not in "iuf":
            return self._plain(array.tolist(), key)
        path = self._new_file(key, ".npy")
        np.save(path, array)
        return str(path)

    def _sparse(self, matrix: Any, key: str) -> Any:
        if matrix.ndim != 2:
            return self._array(matrix.toarray(), key)
        path = self._new_file(key, ".npz")
        sys.modules["scipy.sparse"].save_npz(path, matrix.tocsr(), compressed=False)
        return str(path)

    def _frame(self, frame: Any, key: str) -> Any:
        if all(list(labels) == list(range(len(labels))) for labels in frame.axes):
            return self._array(frame.to_numpy(), key)
        if frame.ndim == 1:
            frame = frame.to_frame("value")
        if frame.index.nlevels > 1:  # as in a list of transitions indexed by from and to
            frame = frame.reset_index()
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool).columns, int))
        path = self._new_file(key, ".csv")
        frame.to_csv(path, index_label="")  # a blank corner marks both edges as labels
        return str(path)

    def _new_file(self, key: str, suffix: str) -> Path:
        """Return a path whose name, such as features-1.npy, will name a sweep's variant."""
        words = "".join(c if c.isalnum() or c == "_" else " " for c in key.rpartition(".")[2])
        folder = self.folder / f"input-{len(self.keys)}"
        folder.mkdir()
        path = folder / ("-".join(words.split()) + suffix)
        self.keys[path] = key
        return path


def _is_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # if it is not loaded, nothing is of its types
    return sparse is not None and bool(sparse.issparse(value))


def _is_swept_array(value: Any, key: str) -> bool:
    """Say whether an array is a sweep's list of values, which no file can stand for."""
    return key.startswith("sweep.") and "[" not in key and getattr(value, "ndim", 0) > 0
