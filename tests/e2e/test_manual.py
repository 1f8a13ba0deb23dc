"""The manual of the command and of pipelines: its examples run, and it names every flag."""

import os
import re
import subprocess

import pytest

import judge

PAGES = [
    "usage.md",
    "pipelines.md",
    "migrating.md",
    "defining-operators.md",
    "edits.md",
    "model-check.md",
    "man/onnxpare.1",
    "man/onnxpare-pipeline.5",
]
MODEL = """
g (float[batch, 3, height, width] x) => (float[batch, 1, height, width] y)
    <float[1, 3, 1, 1] w = {1.0, 2.0, 3.0}, float[1] k = {0.5}> {
    c = Conv(x, w)
    features = BatchNormalization(c, k, k, k, k)
    s = Sigmoid(features)
    y = Mul(features, s)
}"""


def page_text(name):
    return (judge.ROOT / "docs" / name).read_text().replace("\\-", "-")


def all_flags():
    return re.findall(r"^  (?:-., )?(--[a-z-]+)", judge.run("--help").stdout, re.MULTILINE)


def shell(script, cwd=None):
    env = os.environ | {"PATH": f"{judge.ONNXPARE.parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done


@pytest.mark.parametrize("page", PAGES)
def test_every_example_runs_without_a_warning(page, tmp_path):
    """An example that starts with "; NAME" is a file for the later ones."""
    has_check = os.environ.get("ONNXPARE_MODEL_CHECK") != "no"
    if page == "model-check.md" and not has_check:
        pytest.skip("configured without ONNX Runtime")
    judge.save(MODEL, tmp_path / "model.onnx")
    pattern = r"^(?:```(?:sh|ini)|\.EX)\n(.*?)^(?:```|\.EE)$"
    examples = re.findall(pattern, page_text(page), re.MULTILINE | re.DOTALL)
    assert examples
    for example in examples:
        if example.startswith("; "):
            (tmp_path / example.split()[1]).write_text(example)
        elif "--model-check" not in example or has_check:
            assert "warning" not in shell(f"set -e\n{example}", tmp_path).stderr
    judge.session(tmp_path / "out.onnx")


def test_the_example_of_pattern_text_matches(optimize):
    example = page_text("patterns.md").split("```\n")[1]
    lines = [f"match={line}" for line in example.splitlines()] + [
        "replace=y = acme::Fused(x, w, b)"
    ]
    settings = [f"--set=rewrite.{line}" for line in lines]
    model = optimize(
        MODEL.replace("Sigmoid", "Relu").replace("Mul(features, s)", "Neg(s)"),
        "--enable",
        "rewrite",
        *settings,
    )
    assert judge.operators(model) == {"Fused": 1, "Neg": 1}


def test_the_plugin_page_names_only_what_the_headers_declare():
    headers = "".join(path.read_text() for path in judge.ROOT.glob("include/onnxpare/*.h"))
    names = re.compile(r"\bpare_\w+", re.IGNORECASE)
    assert set(names.findall(page_text("man/onnxpare-plugin.3"))) <= set(names.findall(headers))


@pytest.mark.parametrize("page", ["usage.md", "man/onnxpare.1"])
def test_the_manual_names_every_flag_and_no_other(page):
    named = set(re.findall(r"--[a-z][a-z-]+", page_text(page)))
    assert named - {"--flag", "--list", "--with-onnxruntime"} == set(all_flags())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("--sto", ["--stop-after"]),
        ("--disable eliminate-ide", ["eliminate-identity"]),
        ("--set fold-const", ["fold-constants."]),
        ("--pipeline team.ini --enable ow", ["own"]),
        ("--pipeline m", ["minimal", "mnn"]),
        ("model.onnx ou", []),
    ],
)
def test_bash_completion(typed, offered, tmp_path):
    (tmp_path / "team.ini").write_text("[pass.own]\nplugin = rewrite\n")
    words = ["onnxpare", *typed.split()]
    script = f"""source '{judge.ROOT}/conf/onnxpare.bash'
        COMP_WORDS=({" ".join(words)}) COMP_CWORD={len(words) - 1}
        _onnxpare onnxpare {words[-1]} {words[-2]}
        echo "${{COMPREPLY[@]}}" """
    assert shell(script, tmp_path).stdout.split() == offered
