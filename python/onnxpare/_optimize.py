"""optimize(), and its result."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _model, _protos
from ._errors import ModelError, UsageError, WriteError, os_errors_as
from ._flags import Flags, listed
from ._job import Job
from ._model import FilePath, Model, Source
from ._rules import Rule

if TYPE_CHECKING:
    from onnx import ModelProto
    from typing_extensions import Unpack


def _stamp(path: str) -> tuple[int, int, int]:
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


class _WrittenFile:
    """A result that is in a file and perhaps its data file, which need not stay open."""

    def __init__(self, path: str, model: Model) -> None:
        self._path = os.path.realpath(path)
        data = os.path.realpath(f"{path}.data")
        files = [self._path, data] if model.uses_file(data) else [self._path]
        self._stamps = {file: _stamp(file) for file in files}

    def to_proto(self) -> ModelProto:
        for file, stamp in self._stamps.items():
            if _stamp(file) != stamp:
                raise ModelError(
                    f"{file} no longer holds this result; use .model before you overwrite it"
                )
        with os_errors_as(ModelError, f"cannot read {self._path}"):
            return _protos.read(self._path)


class Result:
    """What a run has done. It prints as the command's summary."""

    report: dict[str, Any]
    """The same as the JSON of the command's --report."""
    explanations: list[str]
    """The lines that `explain` asks for."""

    def __init__(self, job: Job, model: Model | _WrittenFile) -> None:
        self.report = json.loads(job.json())
        self.explanations = job.explanations
        self._summary = job.table()
        self._model: Model | _WrittenFile | ModelProto = model
        self._lock = threading.Lock()

    @property
    def model(self) -> ModelProto:
        """The optimized model with all its weights. It is built on first use."""
        with self._lock:
            if isinstance(self._model, Model | _WrittenFile):
                self._model = self._model.to_proto()
            return self._model

    def __getstate__(self) -> dict[str, Any]:
        """Neither the library's model nor a lock can go to another process."""
        model = self.model if isinstance(self._model, Model) else self._model
        return vars(self) | {"_model": model, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        before, after = self.report["before"]["nodes"], self.report["after"]["nodes"]
        return f"<onnxpare.Result: {before} nodes became {after}>"


def _refuse_report_over_model(report: str, model: Model, output: str | None) -> None:
    outputs = [] if output is None else [output, f"{output}.data"]
    if model.uses_file(report) or os.path.realpath(report) in map(os.path.realpath, outputs):
        raise UsageError(f"the report {report} would overwrite the model")


def _write_report(job: Job, path: str) -> None:
    with os_errors_as(WriteError, f"cannot write {path}"):
        Path(path).write_text(job.json(), encoding="ascii")


def optimize_loaded(
    model: Model,
    output: FilePath | None,
    after_run: Callable[[Model], None] | None = None,
    /,
    *,
    pipeline: FilePath | None = None,
    rules: Iterable[Rule] | Rule = (),
    **flags: Any,
) -> Result:
    target = None if output is None else os.fsdecode(output)
    report = flags.pop("report", None)
    if report is not None:
        _refuse_report_over_model(os.fsdecode(report), model, target)

    job = Job(flags.pop("quiet", False), flags.pop("verbose", False))
    job.compose("default" if pipeline is None else pipeline, listed(rules), flags)
    job.run(model)
    if after_run is not None:
        after_run(model)
    if target is not None:
        job.save(model, target)
    if report is not None:
        _write_report(job, os.fsdecode(report))
    # A pipe or a device cannot be read back.
    if target is not None and os.path.isfile(target):
        return Result(job, _WrittenFile(target, model))
    return Result(job, model)


def optimize(
    model: Source,
    output: FilePath | None = None,
    *,
    pipeline: FilePath | None = "default",
    rules: Iterable[Rule] | Rule = (),
    **flags: Unpack[Flags],
) -> Result:
    """Optimizes a model, which is a path, bytes or a ModelProto, and leaves that as it is.

    With `output`, the result is also written to that path. `pipeline` is a name, a path, or the
    lines of a pipeline file. `rules` are functions with the decorator `onnxpare.rule`. Each flag of
    the command is a keyword, as in `input_shapes={"x": (1, 3, 224, 224)}` or `model_check=True`.
    """
    return optimize_loaded(_model.load(model), output, pipeline=pipeline, rules=rules, **flags)
