"""Run another optimizer at its defaults: peers.py PEER IN OUT

Each imports only its own package, so that a measured process pays for nothing else.
"""

import sys


def run_onnxslim(source, target):
    import onnxslim

    onnxslim.slim(source, target)


def run_onnxsim(source, target):
    import onnx
    import onnxsim

    onnx.save(onnxsim.simplify(source)[0], target)


def run_onnxoptimizer(source, target):
    import onnx
    import onnxoptimizer

    onnx.save(onnxoptimizer.optimize(onnx.load(source)), target)


def run_onnxscript(source, target):
    from onnxscript import ir, optimizer

    ir.save(optimizer.optimize(ir.load(source)), target)


def run_onnxruntime(source, target):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = target
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


PEERS = {
    "onnxslim": run_onnxslim,
    "onnxsim": run_onnxsim,
    "onnxoptimizer": run_onnxoptimizer,
    "onnxscript": run_onnxscript,
    "onnxruntime": run_onnxruntime,
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](*sys.argv[2:])
