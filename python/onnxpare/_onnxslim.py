"""onnxslim's call."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from . import _model
from ._errors import CheckError, UsageError
from ._installation import logger
from ._job import Job, known_passes
from ._model import FilePath, Source
from ._optimize import optimize

if TYPE_CHECKING:
    from onnx import ModelProto


def _print_side_by_side(sources: list[Source]) -> None:
    job = Job()
    for source in sources:
        model = _model.load(source)
        job.inspect(model, os.path.basename(model.path or "OnnxModel"))
    print(job.table())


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

    for keyword in ("skip_optimizations", "skip_fusion_patterns"):
        flags[keyword] = known_passes(keyword, flags.get(keyword))
    flags = {"freeze_initializers": True, "drop_unused_inputs": True} | flags
    try:
        result = optimize(model, output_model or None, **flags)
    except CheckError as error:
        logger.warning("%s", error)
        return None
    if not output_model:
        return result.model
    print(result)
    return None
