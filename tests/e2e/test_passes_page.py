"""docs/passes.md says what the plugins say of themselves. Run this file to write it anew."""

import dataclasses
import re
import textwrap

import judge

PAGE = judge.ROOT / "docs/passes.md"
PIPELINES = ["minimal", "default", "onnxruntime"]
FAMILIES = {
    "fold": ("Folding", "These compute what is known before the model runs."),
    "eliminate": ("Eliminations", "These remove nodes that change nothing."),
    "merge": ("Merges", "These join nodes of one kind that stand in a row or side by side."),
    "fuse": ("Fusions", "These replace several operators by one that does their work."),
    "lower": ("Lowerings", "These spell out an operator that a runtime or an opset lacks."),
    "onnxruntime": ("ONNX Runtime", "These use ONNX Runtime, or its `com.microsoft` operators."),
    "edit": ("Edits", "These change a model because you ask for it; see [edits](edits.md)."),
}

INTRODUCTION = """\
# Passes

<!-- Written by tests/e2e/test_passes_page.py from the passes' sources and `--list-passes`. -->

Each pass is a plugin. Its picture shows the nodes before and after the rewrite, as `before -> after`.
The source file, `plugins/FAMILY/NAME.c`, has every condition.

A pass that is in `minimal` is also in `default`. To run a pass that your pipeline lacks, use its flag
or `--enable PASS`. To set an option, use `--set PASS.OPTION=VALUE` or a `[pass.PASS]` section of a
[pipeline file](pipelines.md). Every pass has the options `max-growth` and `as-function`.
"""


@dataclasses.dataclass
class Pass:
    name: str
    stage: str
    summary: str
    options: list


def listing(pipeline):
    return judge.run("--list-passes", "--pipeline", pipeline).stdout


def enabled_passes(pipeline):
    return set(re.findall(r"^(\S+) +on ", listing(pipeline), re.M))


def all_passes():
    passes = {}
    for line in listing("default").splitlines():
        if found := re.fullmatch(r"(\S+) +(?:on|off) +(\S+) +(.*)", line):
            last = passes[found[1]] = Pass(*found.groups(), options=[])
        elif found := re.fullmatch(r" +(\S+) = (\S+): (.*)", line):
            last.options.append(found.groups())
    return passes


def opening_paragraphs(source):
    comment = re.match(r"/\* (.*?)\s*\*/", source.read_text(encoding="utf-8"), re.S)[1]
    return re.sub(r"^ \* ?", "", comment, flags=re.M).split("\n\n")


def is_picture(paragraph):
    return "->" in paragraph and not paragraph.endswith((".", ":"))


def prose(text):
    """Markdown that reads as the text does, in which only backticks have a meaning."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = (re.sub(r"([|*<_\[])", r"\\\1", part) for part in parts[::2])
    return "`".join(parts)


def wrapped(text):
    lines = textwrap.fill(prose(text), 100, break_on_hyphens=False, break_long_words=False)
    return re.sub(r"^([-+>#])", r"\\\1", lines, flags=re.M)


def option_table(options):
    rows = ["| Option | Value | Meaning |", "|---|---|---|"]
    for name, kind, meaning in options:
        meaning = re.sub(r"\(now (.*)\)$", r"(default \1)", meaning)
        rows.append(f"| `{name}` | {prose(kind)} | {prose(meaning)} |")
    return "\n".join(rows)


def entry(described, source, pipeline):
    where = f"In `{pipeline}`." if pipeline else f"Asks for the stage `{described.stage}`."
    blocks = [f"### {described.name}", wrapped(f"{described.summary}. {where}")]
    for paragraph in opening_paragraphs(source):
        if is_picture(paragraph):
            blocks.append(f"```text\n{textwrap.dedent(paragraph)}\n```")
        else:
            blocks.append(wrapped(paragraph))
    if described.options:
        blocks.append(option_table(described.options))
    return blocks


def sources_of(family, passes):
    sources = judge.ROOT.glob(f"plugins/{family}/*.c")
    return sorted((path for path in sources if path.stem in passes), key=lambda path: path.stem)


def generate():
    enabled = {pipeline: enabled_passes(pipeline) for pipeline in PIPELINES}
    passes = all_passes()
    contents = (f"[{title}](#{title.lower().replace(' ', '-')})" for title, _ in FAMILIES.values())
    blocks = [INTRODUCTION, "".join(f"- {link}\n" for link in contents)]
    for family, (title, purpose) in FAMILIES.items():
        blocks += [f"## {title}", purpose]
        for source in sources_of(family, passes):
            first = next((name for name in PIPELINES if source.stem in enabled[name]), None)
            blocks += entry(passes.pop(source.stem), source, first)
    assert not passes, "these are in no family's folder"
    return "\n\n".join(block.rstrip() for block in blocks) + "\n"


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == generate(), f"run `python {__file__}`"


def test_each_rewrite_opens_with_its_picture():
    passes = all_passes()
    families = ["eliminate", "merge", "fuse", "lower"]
    sources = [source for family in families for source in sources_of(family, passes)]
    assert [
        path.name for path in sources if not any(map(is_picture, opening_paragraphs(path)))
    ] == []


def test_the_default_runs_the_passes_of_minimal():
    assert set() < enabled_passes("minimal") < enabled_passes("default")


if __name__ == "__main__":
    PAGE.write_text(generate(), encoding="utf-8")
