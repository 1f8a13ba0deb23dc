"""Names that a user chose for release 1.0, and that a later release gave to a pass of its own."""

import json

import pytest

import judge
from test_plugin_loading import compile_plugin

NAME = "fuse-attention"
MODEL = "g (float[4] x) => (float[4] y) { a = Sin(x) b = Identity(a) y = Relu(b) }"
RULE = f"[pass.{NAME}]\nplugin = rewrite\nmatch = y = Sin(x)\nreplace = y = Cos(x)\n"
GROUP = f"[group.{NAME}]\npass = mine\n" + RULE.replace(NAME, "mine")
STAGE = f"[stage.vendor]\nafter = simplify\npass = {NAME}\n"
INIT = """
    pare_add_option(r, "lanes", PARE_OPTION_INT, "1", "");
    return pare_add_replacement(r, "y = Sin(x)", "y = Cos(x)");"""


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    return compile_plugin(tmp_path_factory.mktemp("clash") / f"{NAME}.so", INIT)


def write(folder, text, name="team.ini"):
    (folder / name).write_text(text)
    return "--pipeline", folder / name


def stages_with(name, printed):
    sections = [section.splitlines() for section in printed.split("\n\n")]
    return [lines[0] for lines in sections if f"pass = {name}" in lines]


def test_the_name_is_that_of_a_shipped_pass():
    assert stages_with(NAME, judge.run("--print-pipeline").stdout) == ["[stage.simplify]"]


@pytest.mark.parametrize("shipped", ["default", "onnxruntime"])
@pytest.mark.parametrize("order", ["one file", "shipped first", "shipped last"])
@pytest.mark.parametrize("owner", ["pass", "group", "plugin-dir", "environment"])
def test_the_user_keeps_the_name_and_its_place(
    source, target, tmp_path, plugins, owner, order, shipped
):
    own = {"pass": RULE, "group": GROUP, "plugin-dir": f"[pipeline]\nplugin-dir = {plugins}\n"}
    text = own.get(owner, "") + STAGE
    write(tmp_path, text, "own.ini")
    includes = {
        "one file": f"include = {shipped}\n{text}",
        "shipped first": f"include = {shipped}\ninclude = own.ini\n",
        "shipped last": f"include = own.ini\ninclude = {shipped}\n",
    }
    flags = write(tmp_path, f"[pipeline]\n{includes[order]}")
    env = {"ONNXPARE_PLUGIN_PATH": plugins} if owner == "environment" else {}

    done = judge.run(judge.save(MODEL, source), target, *flags, env=env)
    assert judge.operators(judge.load(target)) == {"Cos": 1, "Relu": 1}
    assert f"{NAME}: the standard pass of this name is left out" in done.stderr

    printed = judge.run("--print-pipeline", *flags, env=env).stdout
    assert stages_with(NAME, printed) == ([] if owner == "group" else ["[stage.vendor]"])
    assert judge.run("--print-pipeline", *write(tmp_path, printed, "printed.ini")).stdout == printed


def test_flags_and_the_report_mean_the_users_pass(source, target, tmp_path, plugins):
    flags = ["--plugin-dir", plugins, "--enable", NAME, "--set", f"{NAME}.lanes=4"]
    judge.run(judge.save(MODEL, source), target, *flags, "--report", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["passes"][NAME] == 1


@pytest.mark.parametrize("name", ["operator", "pin-values", "lower-gelu", "lower-opset", "lower-x"])
def test_a_plugin_for_the_first_release_runs_only_where_it_is_enabled(optimize, tmp_path, name):
    flags = ["--plugin-dir", compile_plugin(tmp_path / f"plugins/{name}.so", INIT)]
    assert "Cos" in judge.operators(optimize(MODEL, *flags, "--enable", name))

    result = optimize(MODEL, *flags, "--opset", "13", "--target-lacks", "Gelu")
    assert judge.operators(result) == {"Sin": 1, "Relu": 1}
    assert result.opset_import[0].version == 13


@pytest.mark.parametrize("shipped", ["default", "onnxruntime"])
def test_a_replacement_for_one_of_ours_needs_none_of_its_newer_options(optimize, tmp_path, shipped):
    folder = compile_plugin(tmp_path / "plugins/fuse-pad-pool.so", INIT)
    flags = ["--plugin-dir", folder, "--pipeline", shipped]
    assert "Cos" in judge.operators(optimize(MODEL, *flags))

    done = judge.run("--print-pipeline", *flags, "--set", "fuse-pad-pool.spare=MaxPool", status=1)
    assert 'no option "spare"' in done.stderr


@pytest.mark.parametrize("prefix", ["lower", "pin"])
def test_a_shell_pattern_for_a_vendors_plugins_still_works(optimize, tmp_path, prefix):
    folder = compile_plugin(tmp_path / f"plugins/{prefix}-x.so", INIT)
    pattern = f"{prefix}-[!s]*"  # pin-shapes was in the first release
    text = f"[pipeline]\nplugin-dir = {folder}\nenable = {pattern}\n"
    flags = [*write(tmp_path, text), "--set", f"{pattern}.lanes=4"]
    assert "Cos" in judge.operators(optimize(MODEL, *flags))


def test_an_option_that_no_pass_of_a_shell_pattern_has_is_refused():
    done = judge.run("--print-pipeline", "--set", f"{NAME}*.lanes=4", status=1)
    assert 'no option "lanes"' in done.stderr


def test_a_broken_plugin_that_nobody_enabled_does_not_stop_a_conversion(optimize, tmp_path):
    (tmp_path / "lower-x.so").write_text("no shared object")
    result = optimize(MODEL, "--plugin-dir", tmp_path, "--opset", "18")
    assert result.opset_import[0].version == 18
