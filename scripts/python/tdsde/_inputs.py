"""Python's values, as the JSON and the files that the program reads."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from ._frames import write_frame
from ._gymnasium import export_gymnasium

# The keys whose values are tables, and so may be files.
TABLE_KEYS = {"start", "initial"} | {
    f"problem.{key}"
    for key in (
        *("transitions", "rewards", "reward_noise", "reward_noise.std", "features"),
        *("policy", "behavior", "restart", "updates.A", "updates.b"),
    )
}
# A longer vector, or a longer keyword, goes in a file: a command line may hold as few as 32,000
# characters.
LONGEST_INLINE_VECTOR = 256
LONGEST_KEYWORD = 6000


class Inputs:
    """The files that stand for one call's arrays, frames and environments."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.keys: dict[Path, str] = {}  # of each file

    def text(self, experiment: Any) -> str:
        """Return a whole experiment as one line of JSON."""
        return json.dumps(self._plain(experiment, ""), ensure_ascii=False)

    def argument(self, value: Any, key: str) -> str:
        """Return the value of a keyword as text that fits on a command line."""
        return json.dumps(self._shortened(self._plain(value, key), key), ensure_ascii=False)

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
        is_swept_array = _is_sweeps_list(key) and getattr(value, "ndim", 0) > 0
        if isinstance(value, list | tuple | range) or is_swept_array:
            return [self._plain(item, f"{key}[{i}]") for i, item in enumerate(value)]
        if hasattr(value, "unwrapped"):
            path = self._new_file(key, ".json")
            export_gymnasium(value, path)
            return str(path)
        if hasattr(value, "columns") and hasattr(value, "to_pandas"):  # Polars and Arrow
            return self._frame(value.to_pandas(), key, indexed=False)
        if hasattr(value, "to_csv"):
            return self._pandas(value, key)
        if hasattr(value, "__array__"):
            return self._array(value, key)
        raise TypeError(
            f"{key or 'the experiment'}: tdsde cannot take a {type(value).__name__}; give a number,"
            " text, a list, a dict, an array, a data frame, a sparse matrix or an environment"
        )

    def _shortened(self, plain: Any, key: str) -> Any:
        """Put each long table that is among lists and dicts into a file."""
        if not isinstance(plain, list | dict) or len(text := json.dumps(plain)) <= LONGEST_KEYWORD:
            return plain
        if _is_table(key) and not _is_sweeps_list(key):
            path = self._new_file(key, ".json")
            path.write_text(text, "utf-8")
            return {"file": str(path), "outer": "rows"} if isinstance(plain, dict) else str(path)
        if isinstance(plain, dict):
            return {k: self._shortened(item, f"{key}.{k}") for k, item in plain.items()}
        return [self._shortened(item, f"{key}[{i}]") for i, item in enumerate(plain)]

    def _array(self, value: Any, key: str) -> Any:
        import numpy as np

        if np.ma.is_masked(value):
            value = value.astype(float).filled(np.nan)
        array = np.asarray(value)
        if array.dtype.names and array.ndim == 1:  # records, whose fields are columns
            import pandas as pd

            return self._frame(pd.DataFrame(array), key, indexed=False)
        if array.dtype == np.longdouble:
            array = array.astype(float)
        if array.ndim == 0:
            return self._plain(array.item(), key)
        is_short = array.ndim == 1 and (array.size <= LONGEST_INLINE_VECTOR or not _is_table(key))
        if is_short or array.dtype.kind not in "biuf":
            return self._plain(array.tolist(), key)
        path = self._new_file(key, ".npy")
        with path.open("wb") as file:  # or NumPy would add to its name
            np.save(file, array)
        return str(path)

    def _sparse(self, matrix: Any, key: str) -> Any:
        if matrix.ndim != 2:
            return self._array(matrix.toarray(), key)
        path = self._new_file(key, ".npz")
        with path.open("wb") as file:
            sys.modules["scipy.sparse"].save_npz(file, matrix.tocsr(), compressed=False)
        return str(path)

    def _pandas(self, frame: Any, key: str) -> Any:
        if frame.ndim == 2 and frame.shape[1] == 1 and not _is_table(key) and not _is_row(key):
            frame = frame.iloc[:, 0]
        only_counts = all(list(labels) == list(range(len(labels))) for labels in frame.axes)
        if frame.ndim == 1 and not _is_table(key):
            is_mask = frame.infer_objects().dtype.kind == "b"
            # A row's default index names states only where those are numbers.
            names_states = not only_counts or key.rpartition(".")[2].isdigit()
            needs_labels = is_mask or (_is_row(key) and names_states)
            return self._plain(frame.to_dict() if needs_labels else frame.to_numpy(), key)
        if only_counts and _setting(key).startswith("problem.transitions"):  # states go by number
            return self._array(frame.to_numpy(), key)
        return self._frame(frame.to_frame("value") if frame.ndim == 1 else frame, key, indexed=True)

    def _frame(self, frame: Any, key: str, indexed: bool) -> str:
        path = self._new_file(key, ".parquet")
        write_frame(frame, path, indexed)
        return str(path)

    def _new_file(self, key: str, suffix: str) -> Path:
        """Return a path whose name is the key, or in a sweep one like features-1.npy.

        The program's warnings and its variants have that name, and no more of the path.
        """
        name = re.sub(r"[^\w.\[\]]", "_", key) + (suffix if "[" in key else "")
        if key.startswith("sweep."):
            name = "-".join(re.findall(r"\w+", key.rpartition(".")[2])) + suffix
        folder = self.folder / f"input-{len(self.keys)}"
        folder.mkdir()
        self.keys[folder / name] = key
        return folder / name


def _setting(key: str) -> str:
    """Return the key that a value is for, which in a sweep is not the one that it stands under."""
    if not key.startswith("sweep."):
        return key
    return re.sub(r"\[\d+\]", "", key.removeprefix("sweep."), count=1)


def _is_table(key: str) -> bool:
    return _setting(key) in TABLE_KEYS


def _is_row(key: str) -> bool:
    """Say whether a key is that of a part of a table."""
    return any(_setting(key).startswith((f"{table}.", f"{table}[")) for table in TABLE_KEYS)


def _is_sweeps_list(key: str) -> bool:
    """Say whether a key holds a sweep's list of values, which no file can stand for."""
    return key.startswith("sweep.") and "[" not in key


def _is_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # if it is not loaded, nothing is of its types
    return sparse is not None and bool(sparse.issparse(value))
