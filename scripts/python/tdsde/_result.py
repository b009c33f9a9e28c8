"""The tables, the summary and the report of a finished run."""

import html
import io
import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _program
from ._errors import BadInput, Failed
from ._figure import Figure
from ._swept import with_swept_keys

if TYPE_CHECKING:
    import pandas as pd

# Where new tables wait on Windows while another program has an old one open.
PENDING = "pending-tables.tdsde"
REPORT = "report.html"
FORMATS = (".svg", ".pdf", ".csv")


def load_files(folder: Path) -> dict[str, bytes]:
    """Return all that a folder holds, by relative path."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def store_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


class Result:
    """What a run found. It prints as the summary, and shows as the report in Jupyter.

    Each table is an attribute, such as `rates` or `weak_error`: a pandas frame that is read when
    first used. In a sweep it has a column for each swept key. `tables` lists the tables, and
    `figures` the names that `figure` takes. `folder` is where the tables are, or None if the run
    had no `out`; then the result holds its files in memory, and `save` writes them out.
    """

    def __init__(self, summary: str, source: Path | dict[str, bytes]) -> None:
        self.summary = summary
        self.folder = source if isinstance(source, Path) else None
        self._files = {} if isinstance(source, Path) else source
        self._frames: dict[str, pd.DataFrame] = {}
        self._digest: bytes | None = None
        names = list(self._files)
        if self.folder is not None:
            names = self._read_stamp(self.folder)
        self.tables = sorted(Path(name).stem for name in names if _is_table(name))

    def __getattr__(self, name: str) -> "pd.DataFrame":
        tables = vars(self).get("tables", [])  # there are none while a result is being unpickled
        if name not in tables:
            raise AttributeError(f"this result has no table {name!r}; it has {', '.join(tables)}")
        if name not in self._frames:
            frame = self._stored_frame(name)
            if any(self._swept):
                own = [column["name"] for column in _columns()[name]]
                frame = with_swept_keys(frame, self._stored_frame("problems"), self._swept, own)
            self._frames[name] = frame
        return self._frames[name]

    def _stored_frame(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        content = self._table_bytes(name)
        if self.folder is not None:  # where an earlier release may have written it
            content = _with_every_column(name, content)
        return pd.read_parquet(io.BytesIO(content))

    @cached_property
    def _swept(self) -> list[dict[str, Any]]:
        """The swept values of each row of `problems`."""
        if "problems" not in self.tables:
            return []
        rows = json.loads(_stamp(self._table_bytes("problems"))[b"tdsde.swept"])
        return [row or {} for row in rows]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return self.summary.rstrip()

    def _repr_html_(self) -> str | None:
        if not self.tables:  # a shard
            return None
        # In a frame, the report's styles and the notebook's leave each other alone.
        style = "width: 100%; height: 720px; border: 0; background: white; resize: vertical"
        return f'<iframe title="Report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    @property
    def html(self) -> str:
        """The report, as one page. It is drawn when first used."""
        return self._report[REPORT].decode()

    @property
    def figures(self) -> list[str]:
        """The names of the report's figures."""
        return _figure_names(self._report)

    def figure(
        self,
        name: str,
        *,
        tests: str | Iterable[str] = (),
        models: str | Iterable[str] = (),
        settings: str | Iterable[object] | Mapping[str, object] = (),
        width: float | None = None,
    ) -> Figure:
        """Return a figure of the report. The options are those of `tdsde report`."""
        if isinstance(settings, Mapping):
            settings = ",".join(f"{key}={value}" for key, value in settings.items())
        flags = [] if width is None else [f"--width={width}"]
        for flag, given in {"tests": tests, "models": models, "settings": settings}.items():
            flags += [f"--{flag}={one}" for one in ([given] if isinstance(given, str) else given)]
        report = self._draw(flags) if flags else self._report
        if name not in _figure_names(report):
            raise BadInput(f"there is no figure {name!r}; see {', '.join(_figure_names(report))}")
        return Figure(name, {suffix: report[f"figures/{name}{suffix}"] for suffix in FORMATS})

    @cached_property
    def _report(self) -> dict[str, bytes]:
        return self._draw([])

    def _draw(self, flags: list[str]) -> dict[str, bytes]:
        """Return the files of a report, by relative path."""
        with tempfile.TemporaryDirectory(prefix="tdsde-") as scratch:
            tables, out = Path(scratch, "tables"), Path(scratch, "report")
            for name in self.tables:
                store_files(tables, {f"{name}.parquet": self._table_bytes(name)})
            _program.call(["report", f"--out={out}", *flags, "--", str(tables)]).checked_output()
            return load_files(out)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result, with its report and figures, to a new folder that a run can extend."""
        target = Path(folder)
        if target.exists() and any(target.iterdir()):
            raise BadInput(f"{target} is not empty; save to a new folder")
        store_files(target, self._files if self.folder is None else load_files(self.folder))
        if self.tables:
            _program.call(["report", "--", str(target)]).checked_output()

    def _read_stamp(self, folder: Path) -> list[str]:
        """Note the digest that one run's tables share, and return the names of their files."""
        paths = [_newest(folder, name) for name in ("claims.parquet", "problems.parquet")]
        path = next(filter(Path.exists, paths), None)
        if path is None:  # a shard
            return []
        stamp = _stamp(path.read_bytes())
        self._digest = stamp[b"tdsde.digest"]
        return stamp[b"tdsde.files"].decode().split(",")

    def _table_bytes(self, name: str) -> bytes:
        if self.folder is None:
            return self._files[f"{name}.parquet"]
        content = _newest(self.folder, f"{name}.parquet").read_bytes()
        if _stamp(content).get(b"tdsde.digest") != self._digest:
            raise Failed(
                f"the tables in {self.folder} have been replaced since this result was made;"
                " get the new ones with tdsde.read"
            )
        return content


def _figure_names(report: Mapping[str, bytes]) -> list[str]:
    return sorted(Path(path).stem for path in report if path.endswith(".svg"))


def _is_table(name: str) -> bool:
    return name.endswith(".parquet") and "/" not in name


def _newest(folder: Path, name: str) -> Path:
    pending = folder / PENDING / name
    return pending if pending.exists() else folder / name


def _stamp(table: bytes) -> dict[bytes, bytes]:
    import pyarrow.parquet

    return dict(pyarrow.parquet.read_metadata(io.BytesIO(table)).metadata or {})


@cache
def _columns() -> dict[str, list[dict[str, Any]]]:
    return dict(json.loads(_program.call(["columns"]).checked_output()))


def _with_every_column(name: str, content: bytes) -> bytes:
    """Add the columns that a table's file lacks, with the values that the program gives them."""
    import pyarrow.parquet

    file, columns = pyarrow.parquet.ParquetFile(io.BytesIO(content)), _columns()[name]
    stored = file.schema_arrow.names
    if all(column["name"] in stored for column in columns):
        return content
    table = file.read()
    for place, column in enumerate(columns):
        if column["name"] not in stored:
            value = pyarrow.scalar(column["absent"], pyarrow.type_for_alias(column["type"]))
            table = table.add_column(place, column["name"], pyarrow.repeat(value, len(table)))
    completed = io.BytesIO()
    pyarrow.parquet.write_table(table, completed)
    return completed.getvalue()
