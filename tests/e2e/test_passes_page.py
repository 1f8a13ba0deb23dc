"""docs/passes.md says what the plugins say of themselves. Run this file to write it anew."""

import os
import re

import judge

PAGE = judge.ROOT / "docs/passes.md"
PIPELINES = ["minimal", "default", "onnxruntime"]

INTRODUCTION = """\
# Passes

<!-- Written by tests/e2e/test_passes_page.py from `onnxpare --list-passes`. -->

Each pass is a plugin. "Pipeline" is the first of `minimal`, `default` and `onnxruntime` that runs
it; the later ones do too. Any other pass runs through its flag or `--enable PASS`, in the stage
that is named here. The source file of a pass opens with why its rewrite is valid.

| Pass | Pipeline | Stage | What it does |
|---|---|---|---|
"""

OPTIONS = """
## Options

`--set PASS.OPTION=VALUE`, or a `[pass.PASS]` section of a pipeline file, sets an option. Besides
these, every pass has `max-growth` (1MiB) and `as-function` (no).

| Pass | Option | Value | Meaning |
|---|---|---|---|
"""


def listing(pipeline):
    return judge.run("--list-passes", "--pipeline", pipeline).stdout


def enabled_passes(pipeline):
    return set(re.findall(r"^(\S+) +on ", listing(pipeline), re.M))


def row(*cells):
    escaped = (re.sub(r"([|*<])", r"\\\1", cell) for cell in cells)
    return f"| {' | '.join(escaped)} |\n"


def generate():
    enabled = {pipeline: enabled_passes(pipeline) for pipeline in PIPELINES}
    passes, options = INTRODUCTION, OPTIONS
    for line in listing("default").splitlines():
        if found := re.fullmatch(r"(\S+) +(?:on|off) +(\S+) +(.*)", line):
            name, stage, summary = found.groups()
            first = next((pipeline for pipeline in PIPELINES if name in enabled[pipeline]), "")
            passes += row(f"`{name}`", first, stage, summary)
        elif found := re.fullmatch(r" +(\S+) = (\S+): (.*)", line):
            option, kind, meaning = found.groups()
            meaning = re.sub(r"\(now (.*)\)$", r"(default \1)", meaning)
            options += row(f"`{name}`", f"`{option}`", kind, meaning)
    return passes + options


def test_the_page_is_current():
    lines = PAGE.read_text(encoding="utf-8").splitlines()
    if os.environ.get("ONNXPARE_MODEL_CHECK") == "no":
        lines = [line for line in lines if not line.startswith("| `model-check` |")]
    assert lines == generate().splitlines(), f"run `python {__file__}`"


def test_each_pipeline_runs_the_passes_of_the_one_before():
    minimal, default, onnxruntime = map(enabled_passes, PIPELINES)
    assert set() < minimal < default < onnxruntime


if __name__ == "__main__":
    PAGE.write_text(generate(), encoding="utf-8")
