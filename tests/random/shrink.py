"""Make a sample with a finding small, and write it as a text case."""

import copy
import json
from dataclasses import replace

import onnx
from onnx import helper, numpy_helper

import judge
from builder import element_type
from trial import trial
from variants import subgraphs


def keep_only(items, wanted):
    for index in reversed(range(len(items))):
        if not wanted(items[index]):
            del items[index]


def prune_body(body):
    """Remove what the outputs of a graph or a function do not need. Returns the names read."""
    needed = {getattr(port, "name", port) for port in body.output}
    for index in reversed(range(len(body.node))):
        node = body.node[index]
        if needed.isdisjoint(node.output):
            del body.node[index]
        else:
            needed.update(node.input, *map(prune_body, subgraphs(node)))
    keep_only(getattr(body, "initializer", []), lambda tensor: tensor.name in needed)
    return needed


def pruned(sample):
    model = sample.model
    needed = prune_body(model.graph)
    keep_only(model.graph.input, lambda port: port.name in needed)
    keep_only(model.graph.value_info, lambda port: port.name in needed)
    for function in model.functions:
        prune_body(function)
    called = {
        node.op_type for body in (model.graph, *model.functions) for node in judge.nodes(body)
    }
    keep_only(model.functions, lambda function: function.name in called)
    feeds = {
        run: {name: array for name, array in feed.items() if name in needed}
        for run, feed in sample.feeds.items()
    }
    return replace(sample, feeds=feeds)


def editable(sample):
    return replace(sample, model=copy.deepcopy(sample.model))


def port_of(value, has_dims):
    def dim(size):
        return size if isinstance(size, int) else "d" + "_".join(map(str, size))

    dims = [dim(size) if has_dims else None for size in value.shape]
    return helper.make_tensor_value_info(value.name, element_type(value.dtype), dims)


def with_outputs(sample, names):
    sample = editable(sample)
    del sample.model.graph.output[:]
    sample.model.graph.output.extend(port_of(sample.values[name], False) for name in names)
    return sample


def with_input(sample, name):
    """The value is fed, where it was computed."""
    try:
        session = judge.session(with_outputs(sample, [name]).model)
        feeds = {
            run: feed | {name: session.run(None, feed)[0]} for run, feed in sample.feeds.items()
        }
    except Exception:
        return sample
    sample = replace(editable(sample), feeds=feeds)
    keep_only(sample.model.graph.node, lambda node: name not in node.output)
    sample.model.graph.input.append(port_of(sample.values[name], True))
    return sample


def all_nodes(model):
    return [node for body in (model.graph, *model.functions) for node in judge.nodes(body)]


def bypassed(sample, name, source):
    sample = editable(sample)
    for node in all_nodes(sample.model):
        node.input[:] = [source if read == name else read for read in node.input]
    return sample


def simpler(sample):
    """Samples that may still show the finding, the boldest first."""
    graph, values = sample.model.graph, sample.values
    outputs = [port.name for port in graph.output]
    made = [name for node in graph.node if node.op_type != "Constant" for name in node.output]
    made = [name for name in made if not values[name].is_sequence]
    for run, feed in sample.feeds.items():
        yield replace(editable(sample), feeds={run: feed})
    yield replace(editable(sample), flags=())
    for name in outputs + made:
        yield with_outputs(sample, [name])
    for name in outputs:
        yield with_outputs(sample, [other for other in outputs if other != name] or outputs)
    for name in reversed(made):
        yield with_input(sample, name)
    for node in all_nodes(sample.model):
        for source in filter(None, node.input[:3]):
            yield bypassed(sample, node.output[0], source)


def weight(sample):
    return (
        len(all_nodes(sample.model)),
        len(sample.model.graph.output),
        len(sample.feeds),
        sample.flags,
    )


def shrink(sample, optimize, kind):
    while True:
        for candidate in map(pruned, simpler(sample)):
            if weight(candidate) >= weight(sample):
                continue
            finding = trial(candidate, optimize).finding
            if finding and finding[0] == kind:
                sample = candidate
                break
        else:
            return sample


def spell_out_tensors(body):
    """The printer leaves out raw data, and that of float16, whose bits pass as uint16."""
    tensors = list(getattr(body, "initializer", []))
    for node in body.node:
        tensors += [attribute.t for attribute in node.attribute if attribute.HasField("t")]
        for graph in subgraphs(node):
            spell_out_tensors(graph)
    for tensor in tensors:
        array = numpy_helper.to_array(tensor)
        tensor.CopyFrom(helper.make_tensor(tensor.name, tensor.data_type, array.shape, array))
        if tensor.data_type == tensor.FLOAT16:
            tensor.data_type = tensor.UINT16


def as_case(sample, why):
    model = copy.deepcopy(sample.model)
    for body in (model.graph, *model.functions):
        spell_out_tensors(body)
    lines = [f"# why: {' '.join(why.split())}"]
    lines += [f"# args: {' '.join(sample.flags)}"] if sample.flags else []
    for feed in sample.feeds.values():
        dims = {
            dim.dim_param: size
            for port in model.graph.input
            if port.name in feed
            for dim, size in zip(port.type.tensor_type.shape.dim, feed[port.name].shape)
            if dim.dim_param
        }
        lines.append("# dims:" + "".join(f" {name}={size}" for name, size in dims.items()))
        lines += [f"# feed: {k}={json.dumps(v.tolist())}" for k, v in feed.items() if v.size]
    text = onnx.printer.to_text(model).replace("uint16", "float16")
    return "\n".join([*lines, text, ""])
