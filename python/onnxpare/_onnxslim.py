"""onnxslim's call."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _model
from ._errors import CheckError, UsageError
from ._flags import listed
from ._installation import logger
from ._job import Job, known_passes
from ._model import FilePath, Model, Source
from ._optimize import optimize_loaded

if TYPE_CHECKING:
    from onnx import ModelProto

DEFAULTS = {"freeze_initializers": True, "drop_unused_inputs": True}


def _print_side_by_side(sources: list[Source]) -> None:
    job = Job()
    for source in sources:
        model = _model.load(source)
        job.inspect(model, os.path.basename(model.path or "OnnxModel"))
    print(job.table())


def _is_given(keyword: str, value: object) -> bool:
    """To onnxslim, False and an empty text are no value."""
    is_blank = value is False or (isinstance(value, str) and not value)
    return keyword in DEFAULTS or not is_blank


def _without_unused(check_inputs: object, model: Model) -> object:
    """onnxslim's check takes the inputs that are then dropped, and ours runs without them."""
    unused = model.unused_input_names()
    if isinstance(check_inputs, Mapping):
        return {name: value for name, value in check_inputs.items() if name not in unused}
    return [item for item in listed(check_inputs) if str(item).rpartition(":")[0] not in unused]


def _drop_freed_inputs(model: Model) -> None:
    """The flag drops inputs before the rewrites. onnxslim also drops those that these free."""
    if model.unused_input_names():
        job = Job(quiet=True)
        job.compose("none", [], {"drop_unused_inputs": True})
        job.run(model)


def slim(
    model: Source | list[Source],
    output_model: FilePath | None = None,
    *,
    inspect: bool = False,
    dump_to_disk: bool = False,
    **flags: Any,
) -> ModelProto | None:
    """Takes the arguments of `onnxslim.slim`, and those of `optimize`.

    It returns the optimized model; or None if that is written to `output_model`, or if the model
    check fails. A list of models is only shown. As in onnxslim, `inspect` has no effect.
    """
    if isinstance(model, list):
        if dump_to_disk:
            raise UsageError(
                "dump_to_disk is only in the command: onnxpare --inspect --dump-to-disk"
            )
        _print_side_by_side(model)
        return None

    flags = {key: value for key, value in (DEFAULTS | flags).items() if _is_given(key, value)}
    for keyword in ("skip_optimizations", "skip_fusion_patterns"):
        flags[keyword] = known_passes(keyword, flags.get(keyword))
    if isinstance(flags.get("size_threshold"), float):
        flags["size_threshold"] = int(flags["size_threshold"])

    loaded = _model.load(model)
    after_run = None
    if flags["drop_unused_inputs"]:
        flags["model_check_inputs"] = _without_unused(flags.get("model_check_inputs"), loaded)
        after_run = _drop_freed_inputs
    try:
        result = optimize_loaded(loaded, output_model or None, after_run, **flags)
    except CheckError as error:
        logger.warning("%s", error)
        return None
    if not output_model:
        return result.model
    print(result)
    return None
