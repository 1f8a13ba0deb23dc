"""Reading and writing a model loses nothing, whether or not a pass has changed it."""

import os
import stat
import struct
import subprocess

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import judge
import models
from models import copy, field

UNKNOWN_FIELD = field(1000, b"from a newer release")
NUMBER_TYPES = [t for t in TensorProto.DataType.values() if t not in (0, TensorProto.STRING)]

RICH = """
<ir_version: 10, opset_import: ["" : 18, "local" : 1, "vendor" : 3]>
main (float[N, 2] x, bool c, seq(optional(float[2])) s, map(int64, float[]) m)
    => (float[N, 2] y, float[N, 2] z)
<float[2] w = {1, 2}, float[N, 2] kept>
{
    spare = Identity(x)
    kept = Add(spare, w)
    y = If(c) <then_branch = yes () => (float[N, 2] a) { a = Relu(kept) },
               else_branch = no () => (float[N, 2] b) { b = local.Leak <slope = 0.5> (kept) }>
    z = vendor.Op <i = 0, f = 0.0, s = "", many = ["a", "b"], t = int64[1] {7}> (kept, , s, m)
}
<domain: "local", opset_import: ["" : 18]>
Leak <slope, other: int = 3> (p) => (q) { q = LeakyRelu <alpha: float = @slope> (p) }
"""


def messages(message):
    yield message
    for descriptor, value in message.ListFields():
        if descriptor.message_type:
            for child in value if descriptor.is_repeated else [value]:
                yield from messages(child)


def sparse(name, count=400):
    values = numpy_helper.from_array(np.arange(count, dtype=np.float32), name)
    indices = numpy_helper.from_array(np.arange(count, dtype=np.int64) * 2)
    return helper.make_sparse_tensor(values, indices, [2 * count])


def rich_model():
    """A model of every kind of part, each with a doc string, metadata and an unknown field."""
    model = judge.parse(RICH)
    model.graph.sparse_initializer.append(sparse("thin"))
    vendor = model.graph.node[-1]
    vendor.input.append("thin")
    vendor.attribute.append(helper.make_attribute("sparse", sparse("inner")))
    vendor.attribute.append(helper.make_attribute("type", model.graph.input[2].type))
    vendor.attribute.append(helper.make_attribute("none", [], attr_type=onnx.AttributeProto.INTS))
    for message in list(messages(model)):
        names = message.DESCRIPTOR.fields_by_name
        if "doc_string" in names:
            message.doc_string = "with a \0 inside"
        if "denotation" in names:
            message.denotation = "meaning"
        if "metadata_props" in names:
            message.metadata_props.add(key="key", value="\0value")
        message.MergeFromString(UNKNOWN_FIELD)
    return model


def assert_copied(model, source, target):
    copy(judge.save(model, source), target)
    assert target.read_bytes() == source.read_bytes()


def test_backend_models_come_out_byte_for_byte(target):
    for folder in judge.backend_tests():
        copy(folder / "model.onnx", target)
        assert target.read_bytes() == (folder / "model.onnx").read_bytes(), folder.name


def test_every_part_and_unknown_field_is_kept(source, target):
    assert_copied(rich_model(), source, target)


def test_a_rewrite_keeps_every_part_that_it_does_not_touch(optimize):
    want = rich_model()
    del want.graph.node[0]
    want.graph.node[0].input[0] = "x"
    assert optimize(rich_model(), "--pipeline", "none", "--enable", "eliminate-identity") == want


def test_training_graphs_keep_their_weights(source, target):
    model = models.weighted()
    model.training_info.add().initialization.CopyFrom(models.weighted().graph)
    assert_copied(model, source, target)


@pytest.mark.parametrize("count", [0, 5, 5001])
@pytest.mark.parametrize("dtype", NUMBER_TYPES, ids=TensorProto.DataType.Name)
def test_typed_data_is_kept_and_decodes_as_onnx_does(dtype, count, source, target):
    values = (np.arange(count) % 7 - 3).astype(helper.tensor_dtype_to_np_dtype(dtype))
    model = models.holding(helper.make_tensor("w", dtype, [count], values))
    assert_copied(model, source, target)

    copy(source, target, "--save-as-external-data")
    assert models.weights(target) == models.weights(model)


def test_strings_and_unknown_element_types_are_kept(source, target):
    strings = TensorProto(name="w", data_type=TensorProto.STRING, dims=[3])
    strings.string_data.extend([b"", b"a\0b", b"\xff" * 5000])
    assert_copied(models.holding(strings), source, target)
    future = TensorProto(name="w", data_type=99, dims=[7], raw_data=b"x" * 3000)
    assert_copied(models.holding(future), source, target)


@pytest.mark.parametrize("count", [3, 1000])
def test_numbers_may_come_unpacked_or_in_several_runs(count, source, target):
    floats = b"".join(b"\x25" + struct.pack("<f", i) for i in range(count))
    run = b"".join(models.varint(i) for i in range(1, count))
    tensors = [
        field(1, count) + field(2, TensorProto.FLOAT) + field(8, b"f") + floats,
        field(1, count)
        + field(2, TensorProto.INT64)
        + field(7, 0)
        + field(8, b"i")
        + field(7, run),
    ]
    source.write_bytes(models.with_graph(b"".join(field(5, tensor) for tensor in tensors)))
    copy(source, target)
    assert onnx.load(target) == onnx.load(source)


def test_unsorted_nodes_are_sorted_by_what_subgraphs_read_too(source, target):
    model = judge.parse(RICH)
    backwards = list(reversed(model.graph.node))
    model.graph.ClearField("node")
    model.graph.node.extend(backwards)
    copy(judge.save(model, source), target)
    onnx.checker.check_model(target)
    assert [node.op_type for node in onnx.load(target).graph.node][:2] == ["Identity", "Add"]


def test_annotations_follow_their_values_and_go_with_them(optimize):
    model = judge.parse("""g (float[2] x) => (float[2] y) <float[2] scale = {2, 3}> {
        spare = Identity(x)
        scaled = Mul(spare, scale)
        y = Relu(scaled)
    }""")
    for name in ["spare", "scaled"]:
        annotation = model.graph.quantization_annotation.add(tensor_name=name)
        annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    model.graph.node[1].device_configurations.add().sharding_spec.add(tensor_name="spare")

    graph = optimize(model, "--rename").graph
    (annotation,) = graph.quantization_annotation
    assert annotation.tensor_name == graph.node[0].output[0] != "scaled"
    assert annotation.quant_parameter_tensor_names[0].value == graph.initializer[0].name
    assert graph.node[0].device_configurations[0].sharding_spec[0].tensor_name == "x"


def test_the_output_may_be_the_input_and_keeps_its_permissions(source):
    before = judge.save(models.weighted(size=50_000), source).read_bytes()
    source.chmod(0o640)
    copy(source, source)
    assert models.contents(source.parent) == {source: before}
    assert stat.S_IMODE(source.stat().st_mode) == 0o640


def test_a_new_output_follows_the_umask(source, target):
    copy(judge.save(models.weighted(), source), target, umask=0o027)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_an_output_that_is_a_link_stays_one(source, target, tmp_path):
    real = tmp_path / "real.onnx"
    real.write_bytes(b"old")
    target.symlink_to(real.name)
    assert_copied(models.weighted(), source, target)
    assert target.is_symlink()


def test_a_pipe_is_written_to_and_not_replaced(source, target, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    judge.save(models.weighted(size=50_000), source)
    with target.open("wb") as received:
        reader = subprocess.Popen(["cat", pipe], stdout=received)
        try:
            copy(source, pipe)
            reader.wait(judge.TIMEOUT_SECONDS)
        finally:
            reader.kill()
    assert pipe.is_fifo()
    assert target.read_bytes() == source.read_bytes()
