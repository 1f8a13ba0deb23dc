"""What the Python tests share: run the command, and judge a model by onnx and onnxruntime.

The command is $ONNXPARE, and the plugins built from tests/plugins are in $ONNXPARE_TEST_PLUGINS.
Wherever a function takes a `model`, that is a ModelProto or the path of a file.
"""

import os
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

ROOT = Path(__file__).resolve().parents[2]
ONNXPARE = Path(os.environ.get("ONNXPARE", ROOT / "build/onnxpare")).absolute()
TEST_PLUGINS = Path(os.environ.get("ONNXPARE_TEST_PLUGINS", ROOT / "build/test-plugins")).absolute()
BACKEND_DATA = Path(onnx.__file__).parent / "backend/test/data"
TIMEOUT_SECONDS = 120
# Sweeps over the backend tests take every Nth one. Slow builds, such as sanitized ones, raise it.
STRIDE = int(os.environ.get("ONNXPARE_TEST_STRIDE", "1"))


def run(*arguments, status=0, env=None, **options):
    """Run the command and require its exit status (None: any). `env` adds to the environment."""
    done = subprocess.run(
        [ONNXPARE, *map(str, arguments)],
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        **options,
    )
    assert status in (None, done.returncode), f"exit status {done.returncode}: {done.stderr}"
    return done


def backend_tests():
    """The folders of ONNX's backend tests that hold a model.onnx, thinned out by STRIDE."""
    return [file.parent for file in sorted(BACKEND_DATA.glob("*/*/model.onnx"))[::STRIDE]]


def parse(text, opset=17, ir_version=8):
    """A model from ONNX's text syntax. A bare graph gets a header with these versions."""
    if "opset_import" not in text:
        text = f'<ir_version: {ir_version}, opset_import: ["" : {opset}]>\n{text}'
    return onnx.parser.parse_model(text)


def save(model, path):
    """Write a ModelProto, or a model in text syntax, and return the path."""
    onnx.save(parse(model) if isinstance(model, str) else model, path)
    return path


def load(model):
    """The ModelProto, without its external data."""
    if isinstance(model, onnx.ModelProto):
        return model
    return onnx.load(model, load_external_data=False)


def nodes(graph, constants=False):
    """Every node of a graph or function, through subgraphs. Constant nodes only on request."""
    for node in graph.node:
        if constants or node.op_type != "Constant":
            yield node
        for attribute in node.attribute:
            for subgraph in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from nodes(subgraph, constants)


def operators(model, constants=False):
    """How often each operator occurs in the graph and its subgraphs."""
    return Counter(node.op_type for node in nodes(load(model).graph, constants))


def count(model):
    """The number of nodes but Constant, in the graph, its subgraphs and the functions."""
    model = load(model)
    return sum(1 for body in (model.graph, *model.functions) for _ in nodes(body))


def session(model):
    """An onnxruntime session on one thread, with its own optimizations off."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def random_feeds(model, dims=None, seed=0, given=None):
    """Seeded values for each input that is not `given` and has no default.

    `dims` maps the names of dynamic dims to sizes; any other dynamic dim is 2.
    """
    graph, dims, given = load(model).graph, dims or {}, given or {}
    generator = np.random.default_rng(seed)
    defaults = {tensor.name for tensor in graph.initializer}
    feeds = {}
    for value in graph.input:
        tensor = value.type.tensor_type
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        shape = [
            dim.dim_value if dim.HasField("dim_value") else dims.get(dim.dim_param, 2)
            for dim in tensor.shape.dim
        ]
        if value.name in given:
            feeds[value.name] = np.array(given[value.name], dtype)
        elif value.name in defaults:
            continue
        elif dtype.kind == "f":
            feeds[value.name] = np.array(generator.normal(size=shape), dtype)
        else:
            top = 2 if dtype.kind == "b" else 3
            feeds[value.name] = np.array(generator.integers(top, size=shape), dtype)
    return feeds


def stored_models(folder, names):
    """The paths of the named models in a folder, or of all."""
    paths = [folder / f"{name}.onnx" for name in names] or sorted(folder.glob("*.onnx"))
    if not paths or not all(path.exists() for path in paths):
        raise SystemExit(f"{folder} does not hold {' and '.join(names) or 'any model'}")
    return paths


def stored_feeds(path):
    """The inputs NAME.feeds0.npz, NAME.feeds1.npz, ... that lie beside NAME.onnx."""
    return [dict(np.load(file)) for file in sorted(path.parent.glob(f"{path.stem}.feeds*.npz"))]


def retyped(value, old, new):
    """Feeds or outputs, with each array of the type `old` converted to `new`."""
    if isinstance(value, dict):
        return {key: retyped(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [retyped(item, old, new) for item in value]
    return value.astype(new) if getattr(value, "dtype", None) == old else value


def same(want, got, tolerance=1e-3):
    """Equal in type and shape; floats within `tolerance` of the largest magnitude, all else exact."""
    if isinstance(want, dict):
        found = [got.get(key) for key in want]
        return want.keys() == got.keys() and same(list(want.values()), found, tolerance)
    if isinstance(want, Sequence) and not isinstance(want, str):
        return len(want) == len(got) and all(same(w, g, tolerance) for w, g in zip(want, got))
    want, got = np.asarray(want), np.asarray(got)
    if want.shape != got.shape or want.dtype != got.dtype:
        return False
    if "float" not in want.dtype.name:
        return bool(np.array_equal(want, got))
    if want.dtype.itemsize <= 2:
        tolerance *= 10
    want, got = want.astype(np.float64), got.astype(np.float64)
    scale = np.abs(want[np.isfinite(want)]).max(initial=0)
    return bool(np.allclose(got, want, rtol=0, atol=tolerance * scale + 1e-7, equal_nan=True))


def assert_equivalent(before, after, feeds=None, dims=None, tolerance=1e-4):
    """`after` is valid, and gives the outputs of `before` on `feeds`, or on seeded inputs."""
    onnx.checker.check_model(after, full_check=True)
    feeds = random_feeds(before, dims) if feeds is None else feeds
    want, got = session(before).run(None, feeds), session(after).run(None, feeds)
    assert same(want, got, tolerance), f"expected {want}, found {got}"
