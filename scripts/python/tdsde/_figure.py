"""One figure of a report, with the numbers that it draws."""

import io
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ._errors import BadInput

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Figure:
    """It shows in Jupyter. `data` has its numbers, and `save` writes it as PDF, SVG or CSV."""

    name: str
    files: dict[str, bytes] = field(repr=False)  # by suffix

    @cached_property
    def data(self) -> "pd.DataFrame":
        """A row for each point: its panel, series, x and y, and the low and high of its bar."""
        import pandas as pd

        return pd.read_csv(
            io.BytesIO(self.files[".csv"]),
            dtype={"panel": str, "series": str, "y": float, "low": float, "high": float},
            keep_default_na=False,  # a label such as "None" is text
            na_values={"low": "", "high": ""},
            float_precision="round_trip",
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure in the format that the path's suffix names."""
        suffix = Path(path).suffix.lower()
        if suffix not in self.files:
            raise BadInput(f"{path} names no format; end it in {', '.join(sorted(self.files))}")
        Path(path).write_bytes(self.files[suffix])

    def _repr_svg_(self) -> str:
        return self.files[".svg"].decode()
