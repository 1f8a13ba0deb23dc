"""Blind changes to a finished model, for the near misses that no motif has in mind.

Most of them leave a model that is still valid. onnx.checker and onnxruntime weed out the others.
"""

import numpy as np
import onnx
from onnx import numpy_helper

import judge


def nudged(g, numbers):
    numbers = list(numbers)
    index = g.randrange(len(numbers))
    if g.chance(0.3):
        return g.sample(numbers, len(numbers))
    numbers[index] = g.one_of(0, 1, -1, numbers[index] // 2 + 1, numbers[index] % 99 - 1)
    return numbers


def change_attribute(g, node, graph):
    if not node.attribute:
        return False
    attribute = g.choice(node.attribute)
    if attribute.ref_attr_name or attribute.name in ("to", "num_scan_inputs"):
        return False
    if g.chance(0.3) and attribute.type != onnx.AttributeProto.GRAPH:
        node.attribute.remove(attribute)
    elif attribute.type == onnx.AttributeProto.INT:
        is_number = attribute.name in ("axis", "start", "end")
        attribute.i = nudged(g, [attribute.i])[0] if is_number else int(not attribute.i)
    elif attribute.ints:
        attribute.ints[:] = nudged(g, attribute.ints)
    else:
        return False
    return True


def change_operand(g, node, graph):
    """Another number in a list of axes, sizes or bounds."""
    for tensor in graph.initializer:
        if tensor.name in node.input[1:] and tensor.data_type == tensor.INT64 and g.chance(0.5):
            array = numpy_helper.to_array(tensor)
            if array.size:
                numbers = np.reshape(nudged(g, array.ravel().tolist()), array.shape)
                tensor.CopyFrom(numpy_helper.from_array(numbers, tensor.name))
                return True
    return False


def change_input(g, node, graph):
    """Read an earlier value of the same type and rank."""
    if not node.input:
        return False
    index = g.randrange(len(node.input))
    old = g.values.get(node.input[index])
    earlier = [port.name for port in graph.input]
    for other in graph.node:
        if node in (other, *judge.nodes(onnx.GraphProto(node=[other]))):
            break
        earlier += other.output
    fitting = [
        new.name
        for new in g.scope.values
        if new.name in earlier and old and not old.is_sequence
        if (new.dtype, new.rank) == (old.dtype, old.rank)
        if new.is_exact >= old.is_exact and new is not old
    ]
    if fitting:
        node.input[index] = g.choice(fitting)
    return bool(fitting)


def is_valid(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def mutate(g, model):
    """Returns whether it may have changed the model."""
    # Nothing would notice that a branch which is not taken has become invalid.
    if "If" in judge.operators(model) or model.functions or not judge.count(model):
        return False
    # Where a dim is 0, nothing would notice that a Reshape now copies another size for it.
    g.runs -= {2, 3}
    for _ in range(6):
        mutant = onnx.ModelProto()
        mutant.CopyFrom(model)
        node = g.choice(list(judge.nodes(mutant.graph)))
        change = g.one_of(change_attribute, change_operand, change_input)
        if change(g, node, mutant.graph) and is_valid(mutant):
            model.CopyFrom(mutant)
    return True
