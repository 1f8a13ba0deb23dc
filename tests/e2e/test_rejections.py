"""Each reason for which a pass rejects a rewrite is given for some case in the pass's folder.

A reason is the text of a `pare_reject`, or a sentence that a function returns for one. It needs no
case if a comment `/* No case: WHY. */` stands above its `if`.
"""

import re
import shlex

import onnx
import pytest

import judge

PLUGINS = judge.ROOT / "plugins"
CASES = judge.ROOT / "tests/cases"
PASSES = sorted(source for source in PLUGINS.glob("*/*.c") if (CASES / source.stem).is_dir())
REASON = re.compile(
    r"""(?P<excuse>/\*\ No\ case:[^*]+\*/\s*(?:if\ [^;]*?)?)?
        (?:(?:return\s+)?pare_reject\(\s*\w+,|return)\s*
        (?P<literals>(?:"(?:[^"\\]|\\.)*"\s*)+)""",
    re.VERBOSE,
)
CONVERSION = re.compile(r"%(?:[-.*\d]*(?:z|l|ll)?[a-z]|$)")


def reasons_in(source):
    """The sentences that the source gives as reasons and does not excuse, as printf formats."""
    for found in REASON.finditer(source.read_text(encoding="utf-8")):
        text = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', found["literals"])).replace('\\"', '"')
        if " " in text and not found["excuse"]:
            yield text


def explain(case, path):
    """What --explain says of the case's pass."""
    text = case.read_text(encoding="utf-8")
    flags = shlex.split(" ".join(re.findall(r"^# args:(.*)", text, re.MULTILINE)))
    flags = [flag.replace("{dir}", str(case.parent)) for flag in flags]
    model = judge.save(onnx.parser.parse_model(text), path)
    done = judge.run(model, model, "-q", "--explain", case.parent.name, *flags)
    return done.stdout + done.stderr


def is_given(reason, explained):
    return re.search(".*".join(map(re.escape, CONVERSION.split(reason))), explained)


@pytest.mark.parametrize("pass_source", PASSES[:: judge.STRIDE], ids=lambda path: path.stem)
def test_a_case_reaches_each_rejection(pass_source, source):
    unreached = list(reasons_in(pass_source))
    keep_cases_first = sorted((CASES / pass_source.stem).glob("*.onnxtxt"), reverse=True)
    for case in keep_cases_first:
        if unreached:
            explained = explain(case, source)
            unreached = [reason for reason in unreached if not is_given(reason, explained)]

    assert not unreached, f"no case in {CASES / pass_source.stem} reaches: {unreached}"
