"""What the program's exit statuses and warnings become."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result


class BadInput(ValueError):
    """The experiment or the folder was refused. The message gives the cause and the way out."""


class Failed(RuntimeError):
    """The program could not finish, as on a full disk."""


class CheckFailed(Failed):
    """With `check=True`, the SDE was refuted or the self-check failed. `result` has the tables."""

    result: "Result"


class ProgramWarning(UserWarning):
    """A warning of the program's, such as that an assumption of the paper fails."""
