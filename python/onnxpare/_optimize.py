"""optimize(), and its result."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _model, _protos
from ._errors import UsageError
from ._flags import Flags, listed
from ._job import Job
from ._model import FilePath, Model, Source
from ._rules import Rule

if TYPE_CHECKING:
    from onnx import ModelProto
    from typing_extensions import Unpack


class Result:
    """What a run has done. It prints as the command's summary."""

    report: dict[str, Any]
    """The same as the JSON of the command's --report."""
    explanations: list[str]
    """The lines that `explain` asks for."""

    def __init__(self, job: Job, model: Model | str) -> None:
        self.report = json.loads(job.json())
        self.explanations = job.explanations
        self._summary = job.table()
        self._model: Model | str | ModelProto = model
        self._lock = threading.Lock()

    @property
    def model(self) -> ModelProto:
        """The optimized model with all its weights. It is built on first use."""
        with self._lock:
            if isinstance(self._model, Model):
                self._model = self._model.to_proto()
            elif isinstance(self._model, str):
                self._model = _protos.read(self._model)
            return self._model

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        before, after = self.report["before"]["nodes"], self.report["after"]["nodes"]
        return f"<onnxpare.Result: {before} nodes became {after}>"


def _refuse_report_over_model(report: str, model: Model, output: str | None) -> None:
    outputs = [] if output is None else [output, f"{output}.data"]
    if model.uses_file(report) or os.path.realpath(report) in map(os.path.realpath, outputs):
        raise UsageError(f"the report {report} would overwrite the model")


def optimize_loaded(
    model: Model,
    output: FilePath | None = None,
    pipeline: FilePath = "default",
    rules: Iterable[Rule] | Rule = (),
    **flags: Any,
) -> Result:
    target = None if output is None else os.fsdecode(output)
    report = flags.pop("report", None)
    if report is not None:
        _refuse_report_over_model(os.fsdecode(report), model, target)

    job = Job(flags.pop("quiet", False), flags.pop("verbose", False))
    job.compose(pipeline, listed(rules), flags)
    job.run(model)
    if target is not None:
        job.save(model, target)
    if report is not None:
        with open(report, "w", encoding="ascii") as file:
            file.write(job.json())
    # A result that is in a file keeps no file open.
    return Result(job, model if target is None else os.path.realpath(target))


def optimize(
    model: Source,
    output: FilePath | None = None,
    *,
    pipeline: FilePath = "default",
    rules: Iterable[Rule] | Rule = (),
    **flags: Unpack[Flags],
) -> Result:
    """Optimizes a model, which is a path, bytes or a ModelProto, and leaves that as it is.

    With `output`, the result is also written to that path. `pipeline` is a name, a path, or the
    lines of a pipeline file. `rules` are functions with the decorator `onnxpare.rule`. Each flag of
    the command is a keyword, as in `input_shapes={"x": (1, 3, 224, 224)}` or `model_check=True`.
    """
    return optimize_loaded(_model.load(model), output, pipeline, rules, **flags)
