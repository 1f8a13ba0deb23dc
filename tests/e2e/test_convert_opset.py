"""--opset: each operator whose definition changed, from its old form."""

import onnx
import pytest

import judge


def graph(body, constants="", x="float[n, 4, 6, 6] x", outputs="float[?, ?, ?, ?] y"):
    return f"g ({x}) => ({outputs}) {f'<{constants}>' if constants else ''} {{ {body} }}"


def scales(numbers):
    return f"float[4] s = {{{numbers}}}"


def resize_11(attributes):
    constants = "float[0] none = {}, int64[4] size = {2, 4, 9, 4}"
    return graph(f"y = Resize<{attributes}>(x, none, none, size)", constants)


SCAN_8 = """
g (float[n, 2] first, float[n, 3, 2] x) => (float[n, 2] last, float[n, 3, 2] y) {
    last, y = Scan<num_scan_inputs = 1, directions = [1], body = b (float[2] s, float[2] e)
                   => (float[2] t, float[2] u) { t = Add(s, e)  u = Neg(t) }>("", first, x)
}"""
PER_ELEMENT = "float[2, 2] k = {1, 2, 3, 4}, float[2, 2] j = {0.5, 1, 2, 3}"
FOUR = "float[4] k = {1, 2, 3, 4}"
OLD_FORMS = {
    "batch-norm-spatial": (7, graph("y = BatchNormalization<spatial = 1>(x, k, k, k, k)", FOUR)),
    "batch-norm-per-element": (
        7,
        graph(
            "y = BatchNormalization<spatial = 0>(x, k, j, j, k)",
            PER_ELEMENT,
            "float[n, 2, 2] x",
            "float[n, 2, 2] y",
        ),
    ),
    "scan": (8, SCAN_8.replace("[n,", "[1,")),
    "upsample-attribute": (7, graph("y = Upsample<scales = [1.0, 1.0, 1.5, 2.0]>(x)")),
    "upsample-linear": (9, graph('y = Upsample<mode = "linear">(x, s)', scales("1, 1, 2, 2.5"))),
    "resize-shrinks": (10, graph("y = Resize(x, s)", scales("1, 1, 0.6, 0.7"))),
    "resize-both-ways": (10, graph("y = Resize(x, s)", scales("1, 1, 0.7, 1.7"))),
    "resize-linear": (10, graph('y = Resize<mode = "linear">(x, s)', scales("1, 1, 0.7, 1.7"))),
    "resize-sizes": (11, resize_11('mode = "cubic"')),
    "resize-tf": (
        11,
        resize_11(
            'coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "floor"'
        ),
    ),
    "dropout": (7, graph("y, mask = Dropout<ratio = 0.3>(x)")),
    "slice": (9, graph("y = Slice<starts = [1, -4], ends = [3, 99], axes = [1, 3]>(x)")),
    "slice-first-axes": (9, graph("y = Slice<starts = [0, 1], ends = [1, 3]>(x)")),
    "top-k": (9, graph("y, i = TopK<k = 2, axis = 1>(x)")),
    "clip": (10, graph("a = Clip<min = -0.5>(x)  y = Clip<max = 0.5>(a)")),
    "pad": (10, graph("y = Pad<pads = [0, 0, 1, 2, 0, 0, 3, 0], value = 1.5>(x)")),
    "pad-reflect": (10, graph('y = Pad<pads = [0, 0, 1, 2, 0, 0, 3, 0], mode = "reflect">(x)')),
    "scatter": (
        9,
        graph(
            "y = Scatter<axis = 2>(x, i, u)", "int64[1, 1, 1, 1] i = {3}, float[1, 1, 1, 1] u = {9}"
        ),
    ),
    "axes": (
        11,
        graph(
            "a = ReduceSum<axes = [1]>(x) b = Squeeze<axes = [1]>(a) y = Unsqueeze<axes = [0]>(b)"
        ),
    ),
    "reduce": (17, graph("a = ReduceL2<axes = [1]>(x)  y = ReduceMean<axes = [-1, 2]>(a)")),
    "reduce-all": (11, graph("a = ReduceSum(x)  y = ReduceMax(a)")),
    "variance": (9, graph("y = MeanVarianceNormalization(x)")),
    "softmax": (11, graph("y = Softmax(x)")),
    "log-softmax": (11, graph("y = LogSoftmax<axis = 2>(x)")),
    "hardmax": (11, graph("y = Hardmax<axis = -2>(x)")),
    "softmax-one-axis": (11, graph("y = Softmax(x)", x="float[n, 5, 1, 1] x")),
    "split-sizes": (11, graph("a, y = Split<axis = 1, split = [1, 3]>(x)")),
    "split-evenly": (11, graph("a, y = Split<axis = 1>(x)")),
    "roi-align": (
        10,
        graph(
            "y = RoiAlign<output_height = 2, output_width = 2>(x, r, i)",
            "float[1, 4] r = {0.5, 1, 4, 5}, int64[1] i = {1}",
        ),
    ),
    "dft": (17, graph("y = DFT(x)", x="float[n, 4, 6, 1] x")),
    "grid-sample": (
        16,
        graph(
            'a = GridSample<mode = "bicubic">(x, grid)  y = GridSample(a, grid)',
            x="float[n, 4, 6, 6] x, float[n, 3, 3, 2] grid",
        ),
    ),
    "group-norm": (
        18,
        graph("y = GroupNormalization<num_groups = 2>(x, k, k)", "float[2] k = {1, 3}"),
    ),
    "subgraph": (
        10,
        graph(
            """y = If(c) <then_branch = t () => (float[n, 4, 6, 6] p) { p = Clip<min = 0.0>(x) },
                          else_branch = e () => (float[n, 4, 6, 6] q) { q = Softmax(x) }>""",
            x="float[n, 4, 6, 6] x, bool c",
        ),
    ),
}
FUNCTION = """
<ir_version: 8, opset_import: ["" : 13, "local" : 1]>
g (float[n, 4] x) => (float[n, 1] y) { y = local.Mean<over = [1]>(x) }
<domain: "local", opset_import: ["" : 13]>
Mean <over> (a) => (b) { b = ReduceMean<axes: ints = @over>(a) }"""


def opset_of(model):
    return next(entry.version for entry in model.opset_import if entry.domain == "")


@pytest.mark.parametrize("name", OLD_FORMS)
def test_an_old_form_keeps_its_meaning_in_later_opsets(optimize, source, name):
    old, text = OLD_FORMS[name]
    newest = 21 if name == "roi-align" else 23  # onnxruntime has no later RoiAlign
    for new in (version for version in (9, 10, 11, 13, 18, 21, 23) if old < version <= newest):
        model = optimize(judge.parse(text, old, 4), "--opset", new, "--pipeline", "none")
        assert opset_of(model) == new
        judge.assert_equivalent(source, model)


def test_the_fusions_of_the_new_opset_apply(optimize, source):
    text = graph("a = Softplus(x)  b = Tanh(a)  y = Mul(x, b)")
    assert "Mish" not in judge.operators(optimize(text, "--enable", "fuse-mish"))
    model = optimize(text, "--opset", 18, "--enable", "fuse-mish")
    assert judge.operators(model) == {"Mish": 1}
    judge.assert_equivalent(source, model)


def test_function_bodies_are_converted(optimize, source):
    model = optimize(FUNCTION.replace("axes: ints = @over", "axes = [1]"), "--opset", 23)
    assert [opset_of(model), opset_of(model.functions[0])] == [23, 23]
    judge.assert_equivalent(source, model)


def test_inlining_is_the_way_past_a_callers_attribute(optimize, source, target):
    done = judge.run(judge.save(FUNCTION, source), target, "--opset", 23, status=1)
    assert "a separate run with --enable inline-functions" in done.stderr
    optimize(optimize(FUNCTION, "--enable", "inline-functions"), "--opset", 23)
    judge.assert_equivalent(judge.parse(FUNCTION), target)


def test_sizes_that_a_caller_leaves_out_are_not_taken_for_given(source):
    text = f"""<ir_version: 8, opset_import: ["" : 11, "local" : 1]>
        {graph("y = local.Grow(x, none, s)", "float[0] none = {}, " + scales("1, 1, 2, 2"))}
        <domain: "local", opset_import: ["" : 11]>
        Grow (a, roi, scales, sizes) => (b) {{ b = Resize(a, roi, scales, sizes) }}"""
    assert (
        "its function's caller"
        in judge.run(judge.save(text, source), "--opset", 13, status=1).stderr
    )


def test_sizes_from_the_old_rule_of_ceil_mode_are_corrected(optimize, source):
    pool = "a = MaxPool<kernel_shape = [2, 2], strides = [3, 3], ceil_mode = 1>(x)  y = Neg(a)"
    old = onnx.shape_inference.infer_shapes(judge.parse(graph(pool)))
    judge.assert_equivalent(source, optimize(old, "--opset", 22, "--no-shape-infer"))


@pytest.mark.parametrize(
    ("old", "text", "new", "message"),
    [
        (17, graph("y = Relu(x)"), 10, "from opset 17 to 10: an opset can only be lowered as"),
        (17, graph("y = Relu(x)"), 99, "the opset must be from 7 to 29"),
        (6, graph("y = Relu(x)"), 23, 'Relu "y" from opset 6 to 23: only opsets from 7 on'),
        (9, graph("y = ImageScaler(x)"), 23, 'ImageScaler "y" from opset 9 to 23: it is not a'),
        (8, SCAN_8, 23, 'Scan "last" from opset 8 to 23: opset 9 dropped its batch axis'),
        (7, graph("a, y = Dropout(x)"), 23, 'Dropout "a" from opset 7 to 23: its mask is used'),
        (
            11,
            resize_11('coordinate_transformation_mode = "tf_half_pixel_for_nn"'),
            13,
            'Resize "y" from opset 11 to 13: opset 13 has tf_half_pixel_for_nn only',
        ),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(source, target, old, text, new, message):
    judge.save(judge.parse(text, old), source)
    assert message in judge.run(source, target, "--opset", new, status=1).stderr
    assert not target.exists()


def test_a_pin_lets_an_old_scan_convert(optimize, source):
    model = optimize(judge.parse(SCAN_8, 8, 4), "--opset", 23, "--set-dim", "n=1")
    judge.assert_equivalent(source, model, dims={"n": 1})


def test_an_operator_that_the_runtime_lacks_in_the_new_opset_gets_a_warning(source):
    judge.save(graph("y = RandomNormalLike(x)"), source)
    assert "runs RandomNormalLike only up to opset 21" in judge.run(source, "--opset", 22).stderr
    assert "warning" not in judge.run(source, "--opset", 21).stderr
    judge.save(judge.parse(graph("y = Swish(x)"), 24), source)
    assert "runs Swish only up to opset 24" in judge.run(source, "--opset", 25).stderr
