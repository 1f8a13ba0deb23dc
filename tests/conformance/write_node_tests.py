"""Write ONNX's node tests as files, where its earlier releases shipped them.

From onnx 1.24 on, the package has only the code that makes them. Run this once in a private copy
of the package. Tests whose inputs or outputs are not all tensors get no data.
"""

import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case import node


def write_tensors(folder, kind, values):
    for index, value in enumerate(values):
        if not isinstance(value, onnx.TensorProto):
            value = numpy_helper.from_array(np.asarray(value))
        onnx.save_tensor(value, folder / f"{kind}_{index}.pb")


def write_case(folder, case):
    data = folder / "test_data_set_0"
    data.mkdir(parents=True, exist_ok=True)
    onnx.save(case.model, folder / "model.onnx")
    graph = case.model.graph
    if all(value.type.HasField("tensor_type") for value in (*graph.input, *graph.output)):
        inputs, outputs = case.data_sets[0]
        write_tensors(data, "input", inputs)
        write_tensors(data, "output", outputs)


def main():
    # The cases divide by zero and overflow on purpose.
    warnings.simplefilter("ignore", RuntimeWarning)
    root = Path(onnx.__file__).parent / "backend/test/data/node"
    for case in node.collect_testcases():
        write_case(root / case.name, case)


if __name__ == "__main__":
    main()
