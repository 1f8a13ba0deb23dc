"""The exceptions. A file that is not there gives FileNotFoundError."""


class Error(RuntimeError):
    """Any failure of onnxpare. An edit that cannot be made, or a pass that fails, is just this."""


class UsageError(Error, ValueError):
    """An argument has a value that cannot be used."""


class PipelineError(Error):
    """A pipeline, an option of a pass, a plugin or the text of a rule is at fault."""


class ModelError(Error):
    """The model cannot be read."""


class WriteError(Error):
    """The result cannot be written."""


class CheckError(Error):
    """The model check found that the optimized model computes something else."""
