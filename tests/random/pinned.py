"""Models whose sizes are pinned, and that are then converted to float16."""

from motifs.steps import positions_before_a_step
from sizes import Size


def grow_pinned(g):
    """Returns the outputs, and the flags. Nothing else is in the model, as float16 would change
    the results of other motifs."""
    length = g.randint(1025, 6000)
    g.opset, g.miss_rate, g.runs = max(g.opset, 13), 0, {0}
    g.dims["N"] = Size([length, 1, 1, 1])
    x = g.input("float32", [g.dims["N"]])
    outputs = [positions_before_a_step(g, x) for _ in range(g.randint(1, 2))]
    return outputs, ("--input-shapes", f"{x.name}:{length}", "--dtype", "fp16", "--keep-io-types")
