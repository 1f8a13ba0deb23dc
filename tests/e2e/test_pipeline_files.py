"""Pipeline files: how they compose, what they print, and what their errors say."""

import re
import textwrap

import pytest

import judge

GATED = """
g (float[n, 4] x) => (float[n, 4] y) {
    a = Identity(x)
    s = Sigmoid(a)
    y = Mul(a, s)
}"""
BASE = """
[stage.prepare]
pass = eliminate-identity
[stage.simplify]
pass = fold-constants
[stage.finish]
pass = infer-shapes
"""
SILU = """
[pipeline]
include = default

[stage.vendor]
after = simplify
pass = silu

[pass.silu]
plugin = rewrite
match = s = Sigmoid(x)
match = y = Mul(x, s)
replace = y = com.acme::SiLU(x)
"""


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="team.ini"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    write_file(BASE, "base.ini")
    return write_file


def printed(pipeline, *flags):
    return judge.run("--pipeline", pipeline, "--print-pipeline", *flags).stdout


def stages(pipeline, *flags):
    sections = re.findall(r"\[stage\.(.*)\]\n((?:.+\n)*)", printed(pipeline, *flags))
    return {name: re.findall("pass = (.*)", body) for name, body in sections}


def refusal(pipeline, *flags):
    return judge.run("--pipeline", pipeline, "--print-pipeline", *flags, status=1).stderr


def rule(match, replace):
    head = "[pipeline]\nenable = rule\n[pass.rule]\nplugin = rewrite\n"
    lines = [f"match = {line}\n" for line in match] + [f"replace = {line}\n" for line in replace]
    return head + "".join(lines)


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("[stage.a]", "prepare simplify finish a"),
        ("[stage.a]\nafter = prepare", "prepare a simplify finish"),
        ("[stage.a]\nbefore = prepare", "a prepare simplify finish"),
        ("[stage.a]\nafter = convert", "prepare simplify a finish"),
        ("[stage.a]\nafter = prepare\n[stage.b]\nafter = prepare", "prepare a b simplify finish"),
        ("[stage.a]\nbefore = finish\n[stage.b]\nbefore = finish", "prepare simplify a b finish"),
        ("[stage.a]\nafter = prepare\n[stage.b]\nbefore = a", "prepare b a simplify finish"),
        ("[stage.convert]\n[stage.edit]", "edit prepare simplify convert finish"),
        ("[stage.edit]\n[stage.convert]", "edit prepare simplify convert finish"),
        ("[stage.finish]\nbefore = simplify", "prepare finish simplify"),
    ],
)
def test_stages_find_their_places(write, text, order):
    filled = re.sub(r"(\[stage.*\])", r"\1\npass = merge-constants", text)
    assert list(stages(write(f"[pipeline]\ninclude = base.ini\n{filled}"))) == order.split()


def test_the_stages_of_one_file_keep_their_order(write):
    names = ["finish", "mine", "edit", "simplify"]
    text = "".join(f"[stage.{name}]\npass = merge-constants\n" for name in names)
    assert list(stages(write(text))) == names


def test_a_file_adds_to_an_included_stage(write):
    path = write("[stage.simplify]\npass = eliminate-identity\n[pipeline]\ninclude = base.ini")
    assert stages(path) == {
        "prepare": ["eliminate-identity"],
        "simplify": ["fold-constants", "eliminate-identity"],
        "finish": ["infer-shapes"],
    }


def test_enable_makes_a_missing_stage_at_its_place(write):
    path = write("[stage.mine]\npass = merge-concats\n[stage.finish]\npass = infer-shapes")
    flags = ["--enable", "merge-constants", "--set-dim", "n=1", "--dtype", "fp16"]
    assert list(stages(path, *flags)) == ["edit", "mine", "simplify", "convert", "finish"]


def test_disable_holds_until_an_including_file_adds_the_pass_again(write):
    inner = write("[pipeline]\ninclude = ../base.ini\ndisable = *-identity", "sub/inner.ini")
    outer = write("[pipeline]\ninclude = sub/inner.ini\n[stage.a]\npass = eliminate-identity")
    assert list(stages(inner)) == ["simplify", "finish"]
    assert stages(outer)["a"] == ["eliminate-identity"]


def test_a_file_that_is_included_twice_applies_once(write):
    write("[pipeline]\nenable = pin-shapes\n[pass.pin-shapes]\ndim = n=1", "pin.ini")
    write("[pipeline]\ninclude = pin.ini", "other.ini")
    assert printed(write("[pipeline]\ninclude = pin.ini\ninclude = other.ini")).count("n=1") == 1


def test_later_options_win_and_an_empty_value_clears_a_list(write):
    write("[pass.pin-shapes]\ndim = a=1\nmax-growth = 1", "pin.ini")
    path = write("[pipeline]\ninclude = pin.ini\n[pass.pin-shapes]\ndim =\ndim = b=2")
    text = printed(path, "--set-dim", "c=3", "--set", "pin-shapes.max-growth=2KiB")
    assert text.endswith("[pass.pin-shapes]\nmax-growth = 2KiB\ndim = b=2\ndim = c=3\n")


def test_a_group_stands_for_its_passes(write):
    path = write("[pipeline]\ninclude = base.ini\n[group.g]\npass = *\nexcept = eliminate-*")
    assert list(stages(path, "--disable", "G")) == ["prepare"]


def test_a_printed_pipeline_runs_the_same(write, optimize, target):
    flags = ["--pipeline", write(SILU), "--set-dim", "n=3", "--distinct-dims", "--rename"]
    flags += ["--disable", "merge-*", "--size-threshold", "0"]
    expected = optimize(GATED, *flags)
    flat = write(judge.run("--print-pipeline", *flags).stdout, "flat.ini")
    assert judge.operators(expected) == {"SiLU": 1}
    assert optimize(GATED, "--pipeline", flat) == expected
    assert printed(flat) == flat.read_text()


def test_a_value_that_no_file_can_hold_is_not_printed():
    assert "cannot hold output = a" in refusal("none", "--outputs", "a\nb")


def test_a_printed_pipeline_keeps_any_path_and_name_in_any_folder(write, tmp_path):
    folder = tmp_path / ("Größe #2 ; 100% " + "long" * 50)
    folder.mkdir()
    write(f'[pipeline]\nplugin-dir = "{folder.name}" ; ours')
    flags = ["--pipeline", "team.ini", "--outputs", '"a" ;b', "--print-pipeline"]
    flat = write(judge.run(*flags, cwd=tmp_path).stdout, "elsewhere/flat.ini")
    assert f'plugin-dir = "{folder}"\n' in flat.read_text()
    assert 'output = """a"" ;b"\n' in flat.read_text()
    assert printed(flat) == flat.read_text()


def test_the_way_a_file_is_typed_changes_nothing(write, tmp_path):
    def shout(line):
        key, equals, value = line.partition("=")
        return key.upper() + equals + (value if "(" in value else value.upper())

    other = tmp_path / "OTHER.INI"
    lines = [f"\t {shout(line)}  # why" for line in SILU.splitlines()]
    other.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert printed(other) == printed(write(SILU))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[stage.a]\npass = merge-concat",
            '2: no pass "merge-concat"; did you mean "merge-concats',
        ),
        ("[pipeline]\ndisable = zz-*", '2: no pass "zz-*"; --list-passes shows'),
        ("[pipeline]\ndisable = a, b", '2: no pass "a, b"; a list repeats its key'),
        ("[pipeline]\n\ninclde = none", '3: no key "inclde"; did you mean "include"?'),
        ("[stage.a]\ncolour = red", '2: no key "colour"; [stage.a] takes pass, after'),
        ("[pipline]", '1: no section "pipline"; did you mean "pipeline"?'),
        ("[stages.a]", '1: no section "stages.a"; did you mean "stage.a"?'),
        ("[stage.]", '1: no section "stage."'),
        ("[]", '1: no section ""'),
        ("[pass.fold-constant]", '1: no pass "fold-constant"; did you mean "fold-constants"?'),
        ("[pass.fold-constants]\nmax_growth = 1", '2: no option "max_growth"; did you mean "max-'),
        ("[pass.fold-constants]\nmax-growth = 1.5MiB", "2: max-growth must be a size"),
        ("[pass.fold-constants]\nmax-growth = 99999999999GiB", "2: max-growth must be a size"),
        ("[stage.a]\nrepeat = twice", '2: repeat must be yes or no, not "twice"'),
        ("[stage.a]\npass =", "2: pass needs a value"),
        ("[stage.a]\nafter = a", "2: a stage cannot come before or after itself"),
        ("[stage.mine]\n[stage.b]\nafter = mime", '3: no stage "mime"; did you mean "mine"?'),
        ("[pipeline]\ninclude = defualt", '2: no pipeline "defualt"; did you mean "default"?'),
        ("[pipeline]\ninclude = gone.ini", "2: cannot read "),
        ("[pipeline]\ninclude = team.ini", "2: including "),
        ("[pipeline]\nplugin-dir = gone", "2: cannot read the plugin folder"),
        ("[pass.a]\nplugin = rewrit", '2: no plugin "rewrit"; did you mean "rewrite"?'),
        ("[pass.a.b]\nplugin = rewrite", "2: the name of a pass has only letters"),
        ("[pass.fold-constants]\nplugin = rewrite", '2: "fold-constants" is already a pass'),
        ("[group.fold-constants]", '1: "fold-constants" is the name of a pass'),
        (rule(["y = Relu(x)", ""], ["y = x"]), "6: an empty match would clear the lines above"),
        (rule(["y = Relu(x)"], []), '3: rule: the pass needs at least one "replace" line'),
    ],
)
def test_an_error_gives_file_and_line(write, text, message):
    path = write(text)
    assert f"onnxpare: {path}:{message}" in refusal(path)


def test_a_cycle_is_named_where_it_closes(write):
    other = write("[pipeline]\n\ninclude = team.ini", "other.ini")
    path = write("[pipeline]\ninclude = other.ini")
    assert f"{other}:3: including {path} makes a cycle" in refusal(path)


def test_a_folder_or_an_empty_file_is_no_pipeline(write, tmp_path):
    assert "is a folder" in refusal(tmp_path)
    assert "has no section" in refusal(write(""))


def test_a_name_is_never_looked_for_in_the_current_folder(write, tmp_path):
    write(BASE, "mine.ini")
    done = judge.run("--pipeline", "mine", "--print-pipeline", cwd=tmp_path, status=1)
    assert 'no pipeline "mine"' in done.stderr


def test_a_pass_that_is_set_up_but_left_out_gets_a_warning(write, source):
    path = write(SILU.replace("pass = silu", ""))
    judge.save(GATED, source)
    assert "warning: silu: " in judge.run(source, "-q", "--pipeline", path).stderr
    assert judge.run(source, "-q", "--pipeline", path, "--disable", "silu").stderr == ""


def test_a_rule_kept_as_a_function_still_runs(write, optimize, source):
    model = optimize(GATED, "--pipeline", write(SILU + "as-function = yes"))
    assert [node.op_type for node in model.graph.node] == ["SiLU"]
    judge.assert_equivalent(source, model)


def test_a_replacement_may_have_several_nodes(write, optimize, source):
    path = write(rule(["y = Sigmoid(x)"], ["e = Exp(Neg(x))", "y = Reciprocal(Add(e, 1.0))"]))
    model = optimize(GATED, "--pipeline", path)
    assert "Sigmoid" not in judge.operators(model)
    judge.assert_equivalent(source, model)


@pytest.mark.parametrize(
    ("match", "replace", "line"),
    [
        (["s = Sigmoid(x)", "y = Mul(x, &s)"], ["y = Relu(x)"], 6),
        (["y = Relu(x)"], ["a = Abs(x)", "y = Neg(&a)"], 7),
    ],
)
def test_an_error_in_a_rule_gives_line_and_column(write, match, replace, line):
    path = write(rule(match, replace).replace("\nreplace", "\n   replace"))
    column = path.read_text().splitlines()[line - 1].index("&") + 1
    assert f"{path}:{line}:{column}: rule: " in refusal(path)


@pytest.mark.parametrize(
    ("match", "replace", "warning"),
    [
        ("y = Tanh|Sigmod(x)", "y = Relu(x)", '"Sigmod"; did you mean "Sigmoid"?'),
        ("y = Sigmoid(x)", "y = Abs(relu(x))", '"relu"; did you mean "Relu"?'),
        ("y = Sigmoid(x)", "y = AcmeGate(x)", '"AcmeGate"; any other is written DOMAIN::AcmeGate'),
    ],
)
def test_a_misspelt_operator_in_a_rule_gets_a_warning(write, source, match, replace, warning):
    path = write(rule([match], [replace]))
    line = 5 if "Sigmod" in match else 6
    done = judge.run(judge.save(GATED, source), "-q", "--pipeline", path)
    assert (
        done.stderr == f"onnxpare: warning: rule: {path}:{line}: no standard operator {warning}\n"
    )


def test_a_rule_may_match_an_unknown_operator_that_the_model_has(write, source, target):
    judge.save(GATED.replace("Sigmoid", "Silu"), source)
    path = write(rule(["y = Silu(x)"], ["y = Mul(x, Sigmoid(x))"]))
    assert "no standard operator" not in judge.run(source, target, "--pipeline", path).stderr
    assert "Silu" not in judge.operators(target)


def test_a_rule_that_never_settles_is_stopped_and_named(write, source, target):
    path = write(rule(["y = Mul(a, b)"], ["y = Mul(b, a)"]))
    done = judge.run(judge.save(GATED, source), target, "--pipeline", path, status=1)
    assert "rule" in done.stderr.replace(str(source), "")
    assert not target.exists()


def test_a_rule_that_makes_slow_progress_is_not_stopped(write, optimize):
    """The Neg moves up by a few nodes in each round."""
    steps = " ".join(f"v{i + 1} = Sin(v{i})" for i in range(1200))
    chain = f"g (float[2] v0) => (float[2] y) {{ {steps} y = Neg(v1200) }}"
    path = write(rule(["y = Neg(Sin(x))"], ["y = Sin(Neg(x))"]))
    nodes = optimize(chain, "--pipeline", path).graph.node
    assert [node.op_type for node in nodes] == ["Neg"] + 1200 * ["Sin"]


def test_stages_run_in_their_order(write, optimize):
    text = rule(["y = Sigmoid(x)"], ["y = Identity(Tanh(x))"])
    for place, identities in [("before", 1), ("after", 0)]:
        path = write(f"{text}[stage.a]\npass = eliminate-identity\n{place} = simplify")
        assert judge.operators(optimize(GATED, "--pipeline", path))["Identity"] == identities


def test_a_lone_stage_prepare_learns_sizes(write, optimize):
    model = """
    g (float[n] a, float[4, 2] w) => (float[2] y) {
        p = Relu(a)
        y = MatMul(p, w)
    }"""
    result = optimize(model, "--pipeline", write("[stage.prepare]\npass = infer-shapes"))
    (info,) = result.graph.value_info
    assert info.type.tensor_type.shape.dim[0].dim_value == 4
