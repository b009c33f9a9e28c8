"""The swept keys, as columns of every table."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# For a parameter that a variant's algorithm lacks. `groupby` would drop the rows of a null.
LACKING = "none"


def with_swept_keys(
    frame: "pd.DataFrame",
    problems: "pd.DataFrame",
    swept: list[dict[str, Any]],
    own_columns: Collection[str],
) -> "pd.DataFrame":
    """Return a table with a column for each key. `swept` has the values of each row of `problems`.

    A key that is the name of one of the table's own columns gets "sweep." before it.
    """
    import pandas as pd

    keys = sorted({key for values in swept for key in values})
    names = ["variant"]
    if "variant" not in frame:  # the ranking, whose rows pool the seeds
        names = ["group", "setting"]
        keys = [key for key in keys if key.rpartition(".")[2] != "seed"]
    if not keys:
        return frame
    columns = {f"sweep.{key}" if key in own_columns else key: _column(key, swept) for key in keys}
    values = pd.concat([problems[names], pd.DataFrame(columns)], axis=1).drop_duplicates(names)
    frame = frame.drop(columns=list(columns), errors="ignore")  # problems has some, with nulls
    return frame.join(values.set_index(names), on=names)


def _column(key: str, swept: list[dict[str, Any]]) -> Any:
    """Return numbers if all the values are, and otherwise text.

    Numbers with LACKING among them are ordered categories, so that they still sort.
    """
    import pandas as pd

    kind = str if any(isinstance(row.get(key), str) for row in swept) else float
    values = [kind(row[key]) if key in row else LACKING for row in swept]
    if kind is str or LACKING not in values:
        return values
    return pd.Categorical(values, [LACKING, *sorted(set(values) - {LACKING})], ordered=True)
