"""Changes to a finished model. Each happens to some models, and leaves them valid."""

import itertools

from onnx import helper, numpy_helper

import judge
from builder import element_type
from sizes import at, is_fixed


def subgraphs(node):
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def rename(body, names):
    for item in (*getattr(body, "initializer", []), *body.input, *body.output):
        if not isinstance(item, str):
            item.name = names.get(item.name, item.name)
    for node in body.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
        for graph in subgraphs(node):
            rename(graph, names)


def reuse_names(body, depth=1):
    """Give the same names to the values of bodies that cannot see each other."""
    for graph in itertools.chain.from_iterable(map(subgraphs, body.node)):
        own = [item.name for item in (*graph.input, *graph.initializer)]
        own += [name for node in graph.node for name in node.output]
        rename(graph, {name: f"t{depth}_{index}" for index, name in enumerate(own)})
        reuse_names(graph, depth + 1)


def add_stale_shapes(g, graph):
    """Declare the sizes of the first run, as a tracing exporter would."""
    outputs = {port.name for port in graph.output}
    for value in g.scope.values:
        if value.name not in outputs | g.feeds[0].keys() and g.chance(0.5):
            dtype, shape = element_type(value.dtype), at(value.shape, 0)
            graph.value_info.append(helper.make_tensor_value_info(value.name, dtype, shape))


def freeze_inputs(g, graph):
    """Turn inputs of fixed shapes into constants, so that whole motifs fold."""
    free = {value.name for value in g.scope.values if all(map(is_fixed, value.shape))}
    for port in [port for port in graph.input if port.name in free]:
        graph.initializer.append(numpy_helper.from_array(g.feeds[0][port.name], port.name))
        graph.input.remove(port)
        for run in g.runs:
            del g.feeds[run][port.name]


def pin_dims(g, graph):
    """Keep only the first run, and declare its sizes."""
    g.runs = {0}
    for port in graph.input:
        for dim, size in zip(port.type.tensor_type.shape.dim, g.feeds[0][port.name].shape):
            dim.dim_value = size


def lower_to_ir_3(model):
    """There, every initializer is listed as an input, and is still a constant."""
    model.ir_version = 3
    for tensor in model.graph.initializer:
        port = helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
        model.graph.input.append(port)


def vary(g, model):
    if g.chance(0.5):
        for body in (model.graph, *model.functions):
            reuse_names(body)
    if g.chance(0.1):
        pin_dims(g, model.graph)
    if g.chance(0.1):
        freeze_inputs(g, model.graph)
    if g.chance(0.05):
        add_stale_shapes(g, model.graph)
    has_defaults = any(tensor.name in g.feeds[0] for tensor in model.graph.initializer)
    is_flat = not any(map(subgraphs, judge.nodes(model.graph)))
    if g.opset < 9 and is_flat and not has_defaults and g.chance(0.5):
        lower_to_ir_3(model)
