"""External data is read where the model says, and written to OUT.data."""

import os
import resource

import onnx
import pytest

import judge
import models
from models import copy, save_external, weighted, weights


def entries(path):
    """The external_data of each initializer."""
    tensors = judge.load(path).graph.initializer
    return [{entry.key: entry.value for entry in tensor.external_data} for tensor in tensors]


def point_at(path, **changes):
    """Change the external_data of the first initializer. None leaves an entry out."""
    model = judge.load(path)
    changed = entries(path)[0] | changes
    tensor = model.graph.initializer[0]
    tensor.ClearField("external_data")
    for key, value in changed.items():
        if value is not None:
            tensor.external_data.add(key=key, value=str(value))
    path.write_bytes(model.SerializeToString())


def assert_refused(source, target, cause):
    before = models.contents(source.parent)
    message = copy(source, target, status=1).stderr
    assert cause in message
    assert source.name in message or target.name in message
    assert models.contents(source.parent) == before


def test_an_input_with_external_data_gives_an_output_with_it(source, target):
    model = weighted(size=20_001)
    copy(save_external(model, source), target)
    assert {entry["location"] for entry in entries(target)} == {"out.onnx.data"}
    assert [int(entry["offset"]) % 4096 for entry in entries(target)] == [0, 0, 0]
    judge.assert_equivalent(model, target, tolerance=0)


def test_the_flag_moves_large_weights_out_and_leaves_small_ones(source, target):
    model = weighted()
    model.graph.initializer.append(
        onnx.helper.make_tensor("small", onnx.TensorProto.INT64, [1], [2])
    )
    copy(judge.save(model, source), target, "--save-as-external-data")
    assert [bool(entry) for entry in entries(target)] == [True, True, True, False]
    assert weights(target) == weights(model)


def test_small_external_tensors_are_read_and_stay_external(source, target):
    model = weighted(size=2)
    copy(save_external(model, source, size_threshold=0), target)
    assert all(entries(target))
    assert weights(target) == weights(model)


def test_a_long_list_of_sizes_stays_where_runtimes_read_it(source, target):
    model = weighted(size=400)
    sizes = onnx.helper.make_tensor("sizes", onnx.TensorProto.INT64, [200], [1, 3] * 100)
    parts = [f"part{i}" for i in range(200)]
    model.graph.node.append(onnx.helper.make_node("Constant", [], ["sizes"], value=sizes))
    model.graph.node.append(onnx.helper.make_node("Split", ["y", "sizes"], parts))
    model.graph.output.append(onnx.helper.make_tensor_value_info("part7", sizes.FLOAT, [3]))
    judge.run(save_external(model, source), target, "-q")
    judge.assert_equivalent(source, target)


def test_constant_nodes_in_subgraphs_may_be_external(source, target):
    model = judge.parse("""g (bool c) => (float[4096] y) {
        y = If(c) <then_branch = a () => (float[4096] p) { p = Constant <value = float {0}> () },
                   else_branch = b () => (float[4096] q) { q = Constant <value = float {0}> () }>
    }""")
    for branch, weight in zip(model.graph.node[0].attribute, weighted().graph.initializer):
        branch.g.node[0].attribute[0].t.CopyFrom(weight)
    copy(save_external(model, source, convert_attribute=True), target)
    assert target.stat().st_size < 1000
    assert onnx.load(target) == onnx.load(source)


def test_onnx_finds_every_tensor_of_a_function(source, target):
    model = judge.parse("""<ir_version: 9, opset_import: ["" : 17, "local" : 1]>
        main (bool c) => (float[4096] y) { y = local.Pick(c) }
        <domain: "local", opset_import: ["" : 17]>
        Pick <other: tensor = float {0}> (c) => (y) {
            y = If(c) <then_branch = a () => (float[4096] w0) { },
                       else_branch = b () => (q) { q = Constant <value: tensor = @other> () }>
        }""")
    weight = weighted().graph.initializer[0]
    model.functions[0].attribute_proto[0].t.CopyFrom(weight)
    model.functions[0].node[0].attribute[0].g.initializer.append(weight)
    copy(judge.save(model, source), target, "--save-as-external-data")
    assert onnx.load(target) == model


def test_the_length_may_be_left_out(source, target):
    point_at(save_external(weighted(), source), length=None, offset=None)
    copy(source, target)
    assert weights(target) == weights(weighted())


def test_writing_over_the_input_replaces_its_data_safely(source):
    model = weighted(size=50_000)
    save_external(model, source, location="in.onnx.data")
    copy(source, source)
    first = models.contents(source.parent)
    copy(source, source)
    assert weights(source) == weights(model)
    assert models.contents(source.parent) == first
    assert sorted(path.name for path in first) == ["in.onnx", "in.onnx.data"]


def test_there_may_be_more_data_files_than_descriptors(source, target):
    model = weighted(count=200, size=20_000)
    save_external(model, source, all_tensors_to_one_file=False, location=None)
    copy(source, target, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert weights(target) == weights(model)


def test_a_model_past_two_gigabytes_cannot_go_into_a_pipe(source):
    """A sparse file stands in for the weight, and nothing is copied."""
    tensor = onnx.TensorProto(name="w", data_type=onnx.TensorProto.UINT8, dims=[1 << 31])
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="huge.bin")
    source.write_bytes(models.holding(tensor).SerializeToString())
    with (source.parent / "huge.bin").open("wb") as data:
        data.truncate(1 << 31)
    pipe = source.parent / "pipe"
    os.mkfifo(pipe)
    assert "external data needs a regular file" in copy(source, pipe, status=1).stderr


@pytest.fixture
def cached(tmp_path):
    """A model as the Hugging Face cache holds it: two links into a folder of blobs."""
    snapshot, blobs = tmp_path / "snapshots/main/onnx", tmp_path / "blobs"
    snapshot.mkdir(parents=True)
    blobs.mkdir()
    save_external(weighted(), snapshot / "model.onnx", location="model.onnx.data")
    for name, blob in [("model.onnx", "1f"), ("model.onnx.data", "2e")]:
        (snapshot / name).rename(blobs / blob)
        (snapshot / name).symlink_to(f"../../../blobs/{blob}")
    return snapshot / "model.onnx"


def test_a_model_in_the_hugging_face_cache_loads(cached, target):
    copy(cached, target)
    assert weights(target) == weights(weighted())


def test_writing_over_a_cached_model_leaves_the_blobs_alone(cached, tmp_path):
    blobs = models.contents(tmp_path / "blobs")
    copy(cached, cached)
    assert not cached.is_symlink()
    assert weights(cached) == weights(weighted())
    assert models.contents(tmp_path / "blobs") == blobs


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"location": "gone.bin"}, "missing"),
        ({"location": None}, "no valid location"),
        ({"location": "weights.bin\0"}, "no valid location"),
        ({"location": "."}, "folder"),
        ({"offset": 40_000}, "too short"),
        ({"offset": 2**63 - 1}, "too short"),
        ({"length": 100}, "too short"),
        ({"offset": -1}, "no size"),
        ({"length": 2**70}, "no size"),
    ],
)
def test_bad_external_data_is_refused(changes, cause, source, target):
    point_at(save_external(weighted(), source), **changes)
    assert_refused(source, target, cause)


@pytest.mark.parametrize("way", ["parent", "backslash", "absolute", "link", "linked folder"])
def test_data_outside_the_folder_is_refused(way, tmp_path, target):
    folder, outside = tmp_path / "model", tmp_path / "model-other"
    folder.mkdir()
    outside.mkdir()
    source = save_external(weighted(), folder / "in.onnx")
    (outside / "other.bin").write_bytes((folder / "weights.bin").read_bytes())
    (folder / "link.bin").symlink_to(outside / "other.bin")
    (folder / "linked").symlink_to(outside)
    locations = {
        "parent": "../model-other/other.bin",
        "backslash": "..\\model-other\\other.bin",
        "absolute": outside / "other.bin",
        "link": "link.bin",
        "linked folder": "linked/other.bin",
    }
    point_at(source, location=locations[way])
    assert_refused(source, target, "outside the model's folder")


def test_the_output_does_not_take_the_data_of_an_input_that_stays(source, target):
    save_external(weighted(), source, location="out.onnx.data")
    assert_refused(source, target, "a part of the input")
    assert_refused(source, target.with_name("out.onnx.data"), "the input's external data")


def test_a_folder_in_the_way_of_either_file_changes_nothing(source, target):
    save_external(weighted(), source)
    data = target.with_name("out.onnx.data")
    for folder, file in [(target, data), (data, target)]:
        folder.mkdir()
        file.write_bytes(b"old")
        assert_refused(source, target, "directory")
        folder.rmdir()
        file.unlink()


def test_a_backslash_in_a_location_is_a_separator(source, target):
    save_external(weighted(count=1), source)
    (source.parent / "part").mkdir()
    (source.parent / "weights.bin").rename(source.parent / "part/weights.bin")
    point_at(source, location=".\\part\\weights.bin")
    copy(source, target)
    assert weights(target) == weights(weighted(count=1))


@pytest.mark.parametrize("size", [4, 4096])
def test_a_git_lfs_pointer_is_not_taken_for_the_data(size, source, target):
    save_external(weighted(size=size), source, size_threshold=0)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 48\n"
    (source.parent / "weights.bin").write_text(pointer)
    assert_refused(source, target, "Git LFS pointer")


@pytest.mark.parametrize("name", ["out..onnx", "out.", "a...b.onnx", "a\\b.onnx"])
def test_the_data_file_gets_a_name_that_onnx_takes(name, source, target):
    save_external(weighted(), source)
    output = source.with_name(name)
    copy(source, output)
    assert ".." not in entries(output)[0]["location"]
    assert weights(output) == weights(weighted())
    copy(output, target)


def test_a_new_data_file_gets_the_permissions_of_the_model(source):
    judge.save(weighted(), source).chmod(0o640)
    copy(source, source, "--save-as-external-data")
    assert {path.stat().st_mode & 0o777 for path in source.parent.iterdir()} == {0o640}


def test_replacing_a_data_file_is_said(source, target):
    save_external(weighted(), source)
    assert "was replaced" not in judge.run(source, target).stderr
    assert f"{target}.data was replaced" in judge.run(source, target).stderr


@pytest.mark.parametrize("name", ["weights.bin", "link"])
def test_the_report_overwrites_no_data_of_the_input(name, source, target):
    save_external(weighted(), source)
    source.with_name("link").symlink_to("weights.bin")
    before = models.contents(source.parent)
    message = copy(source, target, "--report", source.with_name(name), status=2).stderr
    assert "would overwrite the model" in message
    assert models.contents(source.parent) == before
