"""The project's schema agrees with that of the onnx package."""

import subprocess

import onnx
from google.protobuf.descriptor_pb2 import (
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

import judge


def fields(messages, prefix=""):
    """Every field by its full name, through nested messages."""
    found = {}
    for message in messages:
        found |= {f"{prefix}{message.name}.{field.name}": field for field in message.field}
        found |= fields(message.nested_type, f"{prefix}{message.name}.")
    return found


def form(field):
    """What decides a field's encoding."""
    optional, kind = FieldDescriptorProto.LABEL_OPTIONAL, field.type
    if field.options.packed:
        return field.number, optional, FieldDescriptorProto.TYPE_BYTES, "", False
    if kind == FieldDescriptorProto.TYPE_ENUM:
        return field.number, field.label, FieldDescriptorProto.TYPE_INT32, "", False
    if kind == FieldDescriptorProto.TYPE_STRING:
        kind = FieldDescriptorProto.TYPE_BYTES
    return field.number, field.label, kind, field.type_name, field.HasField("oneof_index")


def test_every_field_has_the_standard_number_and_encoding(tmp_path):
    compiled = tmp_path / "schema.pb"
    folder = judge.ROOT / "core/io"
    subprocess.run(["protoc-c", f"-I{folder}", f"-o{compiled}", folder / "onnx.proto"], check=True)
    ours = fields(FileDescriptorSet.FromString(compiled.read_bytes()).file[0].message_type)
    standard = fields(
        FileDescriptorProto.FromString(onnx.ModelProto.DESCRIPTOR.file.serialized_pb).message_type
    )
    del standard["NodeProto.metadata_props"]  # carried along as unknown fields

    assert {name: form(field) for name, field in ours.items()} == {
        name: form(field) for name, field in standard.items()
    }
