"""The operator registry agrees with ONNX's schemas, with onnxruntime's and with the manual.

The schemas are those of the onnx package at hand; tests/conformance/newest.test brings the newest.
"""

import numpy as np
import onnx
import pytest
from onnx import defs, helper
from onnxruntime.capi import _pybind_state as runtime

import judge
import operator_table

LAST_OPSETS = {"": defs.onnx_opset_version(), "ai.onnx.ml": defs.onnx_ml_opset_version()}
LAST_RUNTIME_OPSET = 28
FROM_ONNXRUNTIME = {("", "SimplifiedLayerNormalization")}
# onnx 1.22 lacks Attention-25, which a later release added to that opset.
ATTENTION_WINDOWS = {"left_window_size": -1, "right_window_size": -1}
# The registry names an operand as the attribute that it once was.
OPERAND_NAMES = {("Pad", "constant_value"): "value", ("TopK", "K"): "k"}
OPERAND_NAMES["ConstantOfShape", "input"] = "shape"


@pytest.fixture(scope="module")
def entries():
    return operator_table.read_entries()


@pytest.fixture(scope="module")
def registry(entries):
    return operator_table.merge(entries)


@pytest.fixture(scope="module")
def standard(registry):
    """Each standard operator in each of its opsets, with its schema."""
    return [
        (operator, defs.get_schema(name, opset, domain))
        for (domain, name), versions in registry.items()
        if domain in LAST_OPSETS and (domain, name) not in FROM_ONNXRUNTIME
        for opset, operator in versions.items()
        if opset <= LAST_OPSETS[domain]
    ]


def comparable(value):
    if isinstance(value, float):
        return np.float32(value).tobytes()
    return value.decode() if isinstance(value, bytes) else value


def test_operators_are_defined_in_just_the_opsets_that_have_them(registry):
    want = set()
    for schema in defs.get_all_schemas_with_history():
        key = schema.domain, schema.name
        for opset in range(schema.since_version, LAST_OPSETS.get(schema.domain, 0) + 1):
            # GroupNormalization 18 is marked as deprecated, but models of that opset use it.
            current = defs.get_schema(schema.name, opset, schema.domain)
            if not current.deprecated or schema.name == "GroupNormalization":
                want.add((*key, opset))
    got = {
        (*key, opset)
        for key in registry.keys() - FROM_ONNXRUNTIME
        for opset in registry[key]
        if opset <= LAST_OPSETS.get(key[0], 0)
    }
    lacking = {
        f"{name}-{defs.get_schema(name, opset, domain).since_version}"
        for domain, name, opset in want - got
    }
    assert not lacking, f"the registry lacks these versions: {' '.join(sorted(lacking))}"
    assert not got - want


def test_no_entry_extends_an_operator_that_does_not_exist(entries, registry):
    assert {(entry["domain"], entry["name"]) for entry in entries} == registry.keys()


def test_defaults_are_those_of_the_schemas(standard):
    for operator, schema in standard:
        want = {
            name: comparable(helper.get_attribute_value(attribute.default_value))
            for name, attribute in schema.attributes.items()
            if attribute.default_value.type not in (0, onnx.AttributeProto.STRINGS)
        }
        if want.get("direction") == "foward":  # as GRU 1 spells it
            want["direction"] = "forward"
        if schema.name == "Attention" and "left_window_size" in operator.defaults:
            want = ATTENTION_WINDOWS | want
        got = {name: comparable(value) for name, value in operator.defaults.items()}
        assert got == want, f"{schema.name} {schema.since_version}"


def test_defaults_of_onnxruntime_operators_are_those_of_its_schemas(registry):
    schemas = {(schema.domain, schema.name): schema for schema in runtime.get_all_operator_schema()}
    for key, versions in registry.items():
        if key[0] == "com.microsoft" or key in FROM_ONNXRUNTIME:
            for name, value in versions[1].defaults.items():
                want = onnx.AttributeProto.FromString(schemas[key].attributes[name]._default_value)
                assert comparable(value) == comparable(helper.get_attribute_value(want)), key


def test_operands_are_the_inputs_of_those_names(standard):
    for operator, schema in standard:
        for name, index in operator.operands.items():
            formal = schema.inputs[index].name
            assert name == OPERAND_NAMES.get((schema.name, formal), formal), schema.name


def test_an_attribute_that_became_an_input_is_an_operand(standard):
    attributes = {(schema.name, name) for _, schema in standard for name in schema.attributes}
    for operator, schema in standard:
        for formal in schema.inputs:
            name = OPERAND_NAMES.get((schema.name, formal.name), formal.name)
            if (schema.name, name) in attributes and schema.since_version > 1:
                assert name in operator.operands, f"{schema.name} {schema.since_version}"


def test_emitted_types_are_allowed_by_the_schemas(standard):
    for operator, schema in standard:
        if operator.dtypes is None:
            continue
        constraints = {each.type_param_str: each for each in schema.type_constraints}
        constraint = constraints.get("T") or constraints["T1"]
        for name, number in onnx.TensorProto.DataType.items():
            if operator.dtypes >> number & 1:
                assert f"tensor({name.lower()})" in constraint.allowed_type_strs, (
                    f"{schema.name} {schema.since_version}"
                )


def lone_node(schema, opset, dtype):
    """A model of one node, whose operands have this type wherever they may."""

    def operand(formal):
        choices = [dtype] if formal.type_str != "Tind" else []
        choices += ["INT64", "BOOL", "FLOAT"]
        name = next(name for name in choices if f"tensor({name.lower()})" in formal.types)
        return helper.make_tensor_value_info(formal.name, getattr(onnx.TensorProto, name), None)

    inputs = [operand(formal) for formal in schema.inputs[: schema.min_input]]
    attributes = {name: [0, 0] for name, each in schema.attributes.items() if each.required}
    if "num_outputs" in schema.attributes:
        attributes["num_outputs"] = 1
    node = helper.make_node(schema.name, [value.name for value in inputs], ["y"], **attributes)
    graph = helper.make_graph([node], "g", inputs, [helper.make_empty_tensor_value_info("y")])
    return helper.make_model(graph, ir_version=11, opset_imports=[helper.make_opsetid("", opset)])


def test_onnxruntime_has_a_kernel_for_whatever_may_be_emitted(registry):
    emitted = [
        (name, opset, dtype)
        for (domain, name), versions in registry.items()
        if domain == "" and (domain, name) not in FROM_ONNXRUNTIME
        for opset, operator in versions.items()
        for dtype, number in onnx.TensorProto.DataType.items()
        if 7 <= opset <= LAST_RUNTIME_OPSET and (operator.dtypes or 0) >> number & 1
    ]
    assert emitted
    for name, opset, dtype in emitted[:: judge.STRIDE]:
        judge.session(lone_node(defs.get_schema(name, opset), opset, dtype))


@pytest.mark.parametrize("newer_by", [0, 1])
def test_a_model_of_a_newer_opset_is_left_alone_with_a_warning(registry, source, target, newer_by):
    last = max(registry["", "Neg"])
    text = "g (float x) => (float y) { a = Identity(x)  y = Neg(a) }"
    judge.save(judge.parse(text, last + newer_by), source)

    done = judge.run(source, target)

    assert done.stderr.count(f"opset {last + 1} of ONNX is newer than {last}") == newer_by
    assert judge.operators(target)["Identity"] == newer_by


def test_the_manual_is_current(registry):
    assert operator_table.PAGE.read_text(encoding="utf-8") == operator_table.page(registry), (
        "run tests/e2e/operator_table.py"
    )


def test_the_signatures_are_those_of_the_schemas(standard):
    def unlimited(count):
        return min(count, 2**31 - 1)

    for operator, schema in standard:
        if schema.domain or not schema.inputs and schema.deprecated:
            continue
        *counts, attributes = operator.signature
        expected = {
            f"{name}:{attribute.type.name.lower()}{'!' * attribute.required}"
            for name, attribute in schema.attributes.items()
        }
        later = {f"{name}:int" for name in ATTENTION_WINDOWS} - expected
        limits = [schema.min_input, schema.max_input, schema.min_output, schema.max_output]
        assert [unlimited(count) for count in counts] == limits, schema.name
        assert set(attributes.split()) - later == expected, schema.name
