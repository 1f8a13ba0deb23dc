"""Use the installed Python package and its command, also on a ModelProto past 2 GB."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

import onnxpare

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import judge

MODEL = """g (float[n, 2] x) => (float[n, 2] y) <float[2, 2] m = {1, 2, 3, 4}, float[2] k = {1, 2}> {
    a = MatMul(x, m)  b = Add(a, k)  s = Sigmoid(b)  y = Mul(b, s) }"""
SCRIPTS = Path(sys.executable).parent


def try_small_model(folder):
    source, target = judge.save(MODEL, folder / "in.onnx"), folder / "out.onnx"
    subprocess.run([SCRIPTS / "onnxpare", "-q", source, target, "--model-check"], check=True)
    judge.assert_equivalent(source, target)
    assert onnxpare.slim(onnx.load(source), model_check=True) == onnx.load(target)
    assert "Gemm" in judge.operators(target)


def try_vendor_wheel(folder):
    example = judge.ROOT / "docs/examples/vendor-wheel"
    subprocess.run([SCRIPTS / "pip", "install", "-q", "--no-build-isolation", example], check=True)
    source, target = folder / "in.onnx", folder / "acme.onnx"
    subprocess.run([SCRIPTS / "onnxpare", "-q", source, target, "--pipeline=acme-npu"], check=True)
    assert "Swish" in judge.operators(target)


def try_large_proto():
    size = 150_000_000
    model = judge.parse(f"""g (float[{size}] x) => (float[{size}] y) {{
        same = Identity(x)  y = Max(same, w0, w1, w2, w3) }}""")
    for index in range(4):
        tensor = model.graph.initializer.add(name=f"w{index}", data_type=1, dims=[size])
        tensor.raw_data = np.full(size, index, np.float32).tobytes()
    result = onnxpare.optimize(model)
    assert result.report["before"]["bytes"] > 2**31
    assert judge.operators(result.model) == {"Max": 1}
    for before, after in zip(model.graph.initializer, result.model.graph.initializer, strict=True):
        assert before.raw_data == after.raw_data


with tempfile.TemporaryDirectory() as scratch:
    try_small_model(Path(scratch))
    try_vendor_wheel(Path(scratch))
try_large_proto()
print(f"onnxpare {onnxpare.__version__} works from {Path(onnxpare.__file__).parent}")
