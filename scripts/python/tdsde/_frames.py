"""A data frame, as the Parquet file from which the program reads its labels and numbers."""

import json
from pathlib import Path
from typing import Any


def write_frame(frame: Any, path: Path, indexed: bool) -> None:
    """Save a pandas frame, with its index if that means something.

    Unlike `to_parquet`, this takes any labels, even repeated ones, and cells of mixed types.
    """
    import pyarrow
    import pyarrow.parquet

    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels if indexed else 0)]
    columns = [*levels, *(frame.iloc[:, j] for j in range(frame.shape[1]))]
    names = [*(level.name for level in levels), *frame.columns]
    fields = [str(j) for j in range(len(columns))]
    notes = {
        "index_columns": fields[: len(levels)],
        "column_indexes": [{"name": _label(frame.columns.name)}],
        "columns": [
            {"name": _label(name), "field_name": field, "numpy_type": str(column.dtype)}
            for name, field, column in zip(names, fields, columns, strict=True)
        ],
    }
    arrays = [_cells(column) for column in columns]
    table = pyarrow.table(arrays, names=fields, metadata={"pandas": json.dumps(notes)})
    pyarrow.parquet.write_table(table, path)


def _label(name: Any) -> str:
    if isinstance(name, tuple):
        return f"({', '.join(map(_label, name))})"
    return "" if name is None else str(name)


def _cells(column: Any) -> Any:
    """Return numbers, truth values and times as they are, and anything else as text."""
    import pandas as pd
    import pyarrow

    if column.dtype.kind == "f":
        return pyarrow.array(column.to_numpy(float, na_value=float("nan")), from_pandas=True)
    if column.dtype.kind in "biumM" and not isinstance(column.dtype, pd.SparseDtype):
        return pyarrow.array(column)
    missing = pd.isna(column)
    texts = [None if absent else _label(cell) for cell, absent in zip(column, missing, strict=True)]
    return pyarrow.array(texts, pyarrow.string())
