"""onnxsim's call."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _model
from ._errors import CheckError, PipelineError, UsageError
from ._flags import listed
from ._installation import logger
from ._job import Job, known_passes
from ._model import FilePath, Model, Source
from ._optimize import optimize_loaded

if TYPE_CHECKING:
    from onnx import ModelProto

Shapes: TypeAlias = "Mapping[str, Sequence[int]] | Mapping[None, Sequence[int]] | None"

UNITS = {"B": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40}
# All but the folding of constants.
OPTIMIZERS = ["graph_fusion", "dead_node_elimination", "subexpression_elimination", "weight_tying"]


def _refuse(**is_asked: object) -> None:
    for keyword, value in is_asked.items():
        if value:
            raise UsageError(f"onnxpare cannot honour onnxsim's argument {keyword}")


def _is_cpu(provider: object) -> bool:
    """A provider is a name, or a name and its options."""
    name = provider[0] if isinstance(provider, tuple) else provider
    return name == "CPUExecutionProvider"


def _bytes(keyword: str, size: str) -> int:
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([KMGT]?B)", str(size).strip().upper())
    if not found:
        raise UsageError(f'{keyword} takes a size such as "1.5MB", not {size!r}')
    return int(float(found[1]) * UNITS[found[2]])


def _shapes(keyword: str, shapes: Shapes, model: Model) -> dict[str, list[int]]:
    """The key None is the only input, and a size of 0 leaves its dim as it is."""
    named = {}
    for name, shape in (shapes or {}).items():
        names = model.input_names() if name is None else [name]
        if len(names) != 1:
            raise UsageError(f"{keyword} must name the input, as the model has {len(names)}")
        named[names[0]] = [size or -1 for size in shape]
    return named


def _extra_passes(names: object) -> list[str]:
    passes = listed(names)
    if passes:
        try:
            Job(quiet=True).compose("default", [], {"enable": passes})
        except PipelineError as error:
            raise UsageError(f"extra_optimizers takes onnxpare's passes: {error}") from None
    return passes


def _kept_outputs(unused: Sequence[str], model: Model) -> list[str]:
    names = model.output_names()
    for name in unused:
        if name not in names:
            raise UsageError(f'unused_output: the model has no output "{name}"')
    kept = [name for name in names if name not in unused]
    if not kept:
        raise UsageError("unused_output would leave the model no output")
    return kept


def _opset(version: int | str | None) -> int | str | None:
    if version != "latest":
        return version
    import onnx.defs

    return onnx.defs.onnx_opset_version()


def _arrays(values: Mapping[str, object] | None) -> dict[str, object]:
    import numpy

    return {name: numpy.asarray(value) for name, value in (values or {}).items()}


def simplify(
    model: Source,
    check_n: int = 0,
    perform_optimization: bool = True,
    skip_fuse_bn: bool = False,
    overwrite_input_shapes: Shapes = None,
    test_input_shapes: Shapes = None,
    skipped_optimizers: Sequence[str] | None = None,
    skip_constant_folding: bool = False,
    skip_shape_inference: bool = False,
    input_data: Mapping[str, object] | None = None,
    dynamic_input_shape: bool = False,
    custom_lib: FilePath | None = None,
    include_subgraph: bool = False,
    unused_output: Sequence[str] | None = None,
    tensor_size_threshold: str | None = None,
    mutable_initializer: bool = False,
    *,
    initializers_as_constants: bool = True,
    inline_functions: bool = False,
    import_custom_schemas: bool = True,
    input_shapes: Shapes = None,
    target_opset_version: int | str | None = None,
    extra_optimizers: Sequence[str] | None = None,
    custom_rewriter: object = None,
    function_rewrite_rules: object = None,
    check_rtol: float | None = None,
    check_atol: float | None = None,
    input_fill: str = "random",
    providers: Sequence[object] | None = None,
    gemm_fusion_backend: str = "ort_cpu",
    profile: str | None = None,
    ort_profile: str | None = None,
    merge_ort_profile: bool = False,
    output_path: FilePath | None = None,
    external_data_threshold: str = "100MB",
    range_opt: bool = False,
    certify: bool | None = None,
    check_hazards: bool = False,
    check_gradients: bool = False,
    gradient_precision: str = "fp32",
) -> tuple[ModelProto, bool]:
    """Takes the arguments of `onnxsim.simplify`; docs/migrating.md lists the differences.

    It returns the optimized model and True; or, if the check fails, the original and False.
    """
    _refuse(
        initializers_as_constants=not initializers_as_constants,
        custom_rewriter=custom_rewriter is not None,
        function_rewrite_rules=function_rewrite_rules,
        input_fill=input_fill != "random" and check_n > 0 and not input_data,
        providers=not all(map(_is_cpu, providers or [])),
        profile=profile is not None,
        ort_profile=ort_profile is not None,
        merge_ort_profile=merge_ort_profile,
        range_opt=range_opt,
        certify=certify,
        check_hazards=check_hazards,
        check_gradients=check_gradients,
    )
    if input_shapes is not None:
        overwrite_input_shapes = test_input_shapes = input_shapes

    skipped = known_passes("skipped_optimizers", skipped_optimizers)
    enabled = _extra_passes(extra_optimizers) if perform_optimization else []
    if not perform_optimization:
        skipped += OPTIMIZERS
    if skip_fuse_bn:
        skipped.append("fuse_bn_into_conv")
    if skip_constant_folding:
        skipped.append("constant_folding")
    if inline_functions:
        enabled.append("inline-functions")

    loaded = _model.load(model)
    flags: dict[str, Any] = {
        "skip_optimizations": skipped,
        "enable": enabled,
        "freeze_initializers": not mutable_initializer,
        "no_shape_infer": skip_shape_inference,
        "input_shapes": _shapes("overwrite_input_shapes", overwrite_input_shapes, loaded),
        "opset": _opset(target_opset_version),
        "save_as_external_data": loaded.size()
        > _bytes("external_data_threshold", external_data_threshold),
    }
    if tensor_size_threshold is not None:
        # A threshold of 0 would be no limit.
        flags["size_threshold"] = max(1, _bytes("tensor_size_threshold", tensor_size_threshold))
    if unused_output:
        # Unlike the flag `outputs`, this keeps every input.
        enabled.append("cut-model")
        flags["set"] = {"cut-model.output": _kept_outputs(unused_output, loaded)}
    if check_n > 0:
        test_shapes = _shapes("test_input_shapes", test_input_shapes, loaded)
        flags |= {
            "model_check": True,
            "model_check_inputs": {**test_shapes, **_arrays(input_data)},
            "model_check_rtol": check_rtol,
            "model_check_atol": check_atol,
            "custom_lib": custom_lib,
        }

    try:
        return optimize_loaded(loaded, output_path, **flags).model, True
    except CheckError as error:
        logger.warning("%s", error)
        return _model.load(model).to_proto(), False
