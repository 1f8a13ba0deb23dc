"""Pipeline files of one text rule, for the tests of pattern text."""

import judge


def lines(key, text):
    return "".join(f"{key} = {line.strip()}\n" for line in text.strip().splitlines())


def write_rule(folder, match, replace, more=""):
    """Return the flags for a pipeline of this rule alone. Its first `match` is on line 5."""
    path = folder / "rule.ini"
    head = "[pipeline]\nenable = rule\n[pass.rule]\nplugin = rewrite\n"
    path.write_text(head + lines("match", match) + lines("replace", replace) + more)
    return "--pipeline", path


def weights(name, *dims):
    """An initializer in text, with numbers that all differ."""
    count = 1
    for dim in dims:
        count *= dim
    numbers = ", ".join(str((index * 7 % 23 - 11) / 8 + index / 1024) for index in range(count))
    return f"float[{', '.join(map(str, dims))}] {name} = {{{numbers}}}"


def only_node(model, op):
    (node,) = (node for node in judge.nodes(model.graph) if node.op_type == op)
    return node


# Three convolutions that docs/examples/vendor-kit fuses.
RESIDUAL_BLOCK = f"""g (float[N, 16, 5, 5] x) => (float[N, 16, 3, 3] y)
    <{weights("u", 16, 16, 3, 3)}, {weights("v", 16, 16, 1, 1)}, {weights("b", 16)}> {{
    first = Conv<pads = [1, 1, 1, 1]>(x, u, b)
    active = Relu(first)
    second = Conv(active, v)
    sum = Add(x, second)
    gate = Tanh(sum)
    third = Conv<strides = [2, 2]>(gate, v, b)
    last = Relu(third)
    y = HardSwish(last)
}}"""
