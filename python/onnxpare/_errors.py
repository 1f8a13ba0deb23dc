"""The exceptions. A file that is not there gives FileNotFoundError."""

import contextlib
from collections.abc import Iterator


class Error(RuntimeError):
    """Any failure of onnxpare. An edit that cannot be made, or a pass that fails, is just this."""


class UsageError(Error, ValueError):
    """An argument has a value that cannot be used."""


class PipelineError(Error):
    """A pipeline, an option of a pass, a plugin or the text of a rule is at fault."""


class ModelError(Error):
    """The model cannot be read."""


class WriteError(Error):
    """The result, the report or a temporary file cannot be written."""


class CheckError(Error):
    """The model check found that the optimized model computes something else."""


@contextlib.contextmanager
def os_errors_as(kind: type[Error], failure: str) -> Iterator[None]:
    """Makes Python's own work on files fail as the library's does."""
    try:
        yield
    except FileNotFoundError:
        raise
    except OSError as cause:
        raise kind(f"{failure}: {cause.strerror}") from cause
