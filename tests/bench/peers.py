"""Run another optimizer at its defaults: peers.py PEER IN OUT [DATA]

With DATA, it is asked to keep the weights in a file of that name beside OUT, as a model past 2 GB
needs. Each imports only its own package, so that a measured process pays for nothing else.
"""

import sys


def run_onnxslim(source, target, data=None):
    import onnxslim

    onnxslim.slim(source, target, save_as_external_data=bool(data))


def run_onnxsim(source, target, data=None):
    import onnx
    import onnxsim

    model = onnxsim.simplify(source)[0]
    onnx.save(model, target, save_as_external_data=bool(data), location=data)


def run_onnxoptimizer(source, target, data=None):
    import onnx
    import onnxoptimizer

    model = onnxoptimizer.optimize(onnx.load(source))
    onnx.save(model, target, save_as_external_data=bool(data), location=data)


def run_onnxscript(source, target, data=None):
    from onnxscript import ir, optimizer

    ir.save(optimizer.optimize(ir.load(source)), target, external_data=data)


def run_onnxruntime(source, target, data=None):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = target
    if data:
        key = "session.optimized_model_external_initializers_file_name"
        options.add_session_config_entry(key, data)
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
