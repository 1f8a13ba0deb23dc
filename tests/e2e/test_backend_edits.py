"""The conversions of opset and precision, tried on ONNX's backend tests. `-s` shows the counts."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import judge

READERS = {
    "tensor_type": (onnx.TensorProto, numpy_helper.to_array),
    "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
    "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
}
FLOAT_LOWEST, HALF_LOWEST = np.finfo(np.float32).min, np.finfo(np.float16).min


@dataclass
class Case:
    path: Path
    opset: int
    feeds: dict
    outputs: list | None  # None when onnxruntime cannot run the original

    @property
    def is_random(self):
        return any(word in self.path.parent.name for word in ("bernoulli", "training_dropout"))


def published_feeds(folder, graph):
    stored = {tensor.name for tensor in graph.initializer}
    feeds = {}
    for index, value in enumerate(value for value in graph.input if value.name not in stored):
        message, convert = READERS[value.type.WhichOneof("value")]
        data = (folder / f"test_data_set_0/input_{index}.pb").read_bytes()
        feeds[value.name] = convert(message.FromString(data))
    return feeds


def read_case(folder):
    model = onnx.load(folder / "model.onnx")
    opset = next((entry.version for entry in model.opset_import if entry.domain == ""), 0)
    feeds = published_feeds(folder, model.graph)
    try:
        outputs = judge.session(model).run(None, feeds)
    except Exception:
        outputs = None
    return Case(folder / "model.onnx", opset, feeds, outputs)


@pytest.fixture(scope="module")
def cases():
    return [read_case(folder) for folder in judge.backend_tests()]


def is_valid(path, full_check):
    try:
        onnx.checker.check_model(path, full_check)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def verdict(case, target, flags, agrees):
    done = judge.run(case.path, target, "-q", "--pipeline", "none", *flags, status=None)
    if done.returncode:
        return "refused" if "cannot convert" in done.stderr else "crash"
    if not is_valid(target, True) and (is_valid(case.path, True) or not is_valid(target, False)):
        return "invalid"
    if case.outputs is None:
        return "valid"
    try:
        return "equal" if agrees(case, judge.session(target)) or case.is_random else "wrong"
    except Exception:
        return "does not run"


def sweep(cases, target, flags, agrees):
    """The names of the cases, by their verdicts."""
    names = defaultdict(list)
    for case in cases:
        names[verdict(case, target, flags, agrees)].append(case.path.parent.name)
    print(*flags, {kind: len(found) for kind, found in names.items()})
    return names


def agrees_closely(case, session):
    return judge.same(case.outputs, session.run(None, case.feeds), 1e-6)


def in_half(value):
    """The lowest float is what a runtime fills a mask with, so it stands for the lowest float16."""
    if isinstance(value, list):
        return [in_half(item) for item in value]
    if getattr(value, "dtype", None) != np.float32:
        return value
    return np.where(value == FLOAT_LOWEST, HALF_LOWEST, value).astype(np.float16)


def agrees_in_half(case, session):
    got = session.run(None, judge.retyped(case.feeds, np.float32, np.float16))
    if judge.same(in_half(case.outputs), in_half(got)):
        return True
    # An operator with steps, such as a Cast to float8, needs the same rounded inputs.
    rounded = {
        name: value.astype(np.float16).astype(np.float32) if value.dtype == np.float32 else value
        for name, value in case.feeds.items()
    }
    return judge.same(in_half(judge.session(case.path).run(None, rounded)), got)


def test_opset_23_converts_nearly_all_and_none_wrongly(cases, target):
    older = [case for case in cases if 7 <= case.opset < 23 and case.outputs is not None]
    names = sweep(older, target, ["--opset", 23], agrees_closely)
    assert len(names.pop("equal")) >= 0.95 * len(older)
    names.pop("refused", None)
    assert not names


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
def test_fp16_gives_valid_models_with_near_outputs(cases, target):
    names = sweep(cases, target, ["--dtype", "fp16"], agrees_in_half)
    assert names.pop("equal")
    names.pop("valid", None)
    assert not names
