"""What a rule's author is told: of mistakes in the text, and by --explain."""

import pytest

import judge
from rules import weights, write_rule

MODEL = f"""g (float[1, 4, 2, 2] x) => (float[1, 4, 2, 2] y) <{weights("w", 4, 4, 1, 1)}> {{
    c = Conv(x, w)
    s = Sigmoid(c)
    y = Relu(s)
}}"""


@pytest.fixture
def output_of(source, target, tmp_path):
    def run(match, replace, *flags, status=0):
        rule = write_rule(tmp_path, match, replace)
        done = judge.run(judge.save(MODEL, source), target, *rule, *flags, status=status)
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    ("match", "replace", "warning"),
    [
        (
            "y = Conv<gruop = 1>(x, w)",
            "y = x",
            ':5: Conv has no attribute "gruop"; did you mean "group"?',
        ),
        (
            "y = Conv<strides = 1>(x, w)",
            "y = x",
            ':5: the attribute "strides" of Conv is never of the kind int',
        ),
        ("y = Conv(x)", "y = x", ":5: Conv needs 2 operands, but has 1 here"),
        ("y = Tanh(x)", "y = LeakyRelu<alhpa = 0.1>(x)", ':6: LeakyRelu has no attribute "alhpa"'),
        (
            "y = Tanh(x)",
            "y = Sigmoid(x, x)",
            ":6: Sigmoid has 2 operands here, but takes at most 1",
        ),
        ("y = Tanh(x)", "y = com.acme::R:2(x)", ':6: the name "R:2" holds a ":"'),
        ("y = Tahn(x)", "y = x", ':5: no standard operator "Tahn"; did you mean "Tanh"?'),
    ],
)
def test_a_mistake_is_named_with_its_line(output_of, match, replace, warning):
    assert f"rule.ini{warning}" in output_of(match, replace)


@pytest.mark.parametrize(
    ("replace", "cause"),
    [
        ("LeakyRelu<alhpa = 0.1>(x)", 'it takes no attribute "alhpa"'),
        ("Sigmoid(x, x)", "it has 2 operands, but takes at most 1"),
        ("Add(x)", "it needs 2 operands, but has 1"),
        ("Concat(x)", 'it needs the attribute "axis"'),
        ('Elu<alpha = "1">(x)', 'its attribute "alpha" must be of the kind float'),
        ("com.acme::R:2(x)", 'the name of an operator holds no ":"'),
    ],
)
def test_a_rule_that_would_write_an_invalid_node_fails(output_of, target, replace, cause):
    assert cause in output_of("y = Relu(x)", f"y = {replace}", status=1)
    assert not target.exists()


def test_the_standard_passes_have_no_such_mistakes(source):
    passes = ["fold-*", "eliminate-*", "merge-*", "fuse-*", "lower-*", "ort-*", "explicit-*"]
    flags = [f"--enable={name}" for name in passes]
    assert "warning" not in judge.run(judge.save(MODEL, source), "--verify-each", *flags).stderr


LONG = "c = Conv(x, w)\nb = Tanh(c)\nn = Neg(b)\ny = Relu(n)"


@pytest.mark.parametrize(
    ("match", "subject", "answer"),
    [
        (
            LONG,
            "rule",
            '"s" does not come from Neg in the same graph, but from Sigmoid, in `n = Neg(b)`',
        ),
        (LONG, "y", "but from Sigmoid, in `n = Neg(b)`"),
        (LONG, "c", '"c" is read by Sigmoid "s", not by Tanh, in `b = Tanh(c)`'),
        ("y = Relu(Sigmoid(Conv<group > 1>(x, w)))", "c", "in its attribute group"),
        ("y = Sigmoid(Conv(x, w:[$c, ...]))\n$c > 4", "rule", "not known to hold, in `$c > 4`"),
        ("y = Tanh(x)", "rule", "its rule starts from Tanh, and it found no such node"),
        ("y = Tanh(x)", "s", 'no rule rejected "s"'),
        ("y = Relu(x)", "rule", "it rejected nothing; rewrites made: 1"),
    ],
)
def test_explain_always_answers(output_of, match, subject, answer):
    assert answer in output_of(match, "y = a::Op(x)", "--explain", subject)
