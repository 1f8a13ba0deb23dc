"""The fusion of acme.ini as a rule in Python: optimize(model, pipeline=PIPELINE, rules=[fuse])."""

import onnxpare

PIPELINE = """[pipeline]
include = default
enable = conv-act
[pass.conv-act]
plugin = operator
call = y = com.acme::ConvAct(x, w, b?, residual?)
body = c = Conv<@y>(x, Transpose<perm = [3, 2, 0, 1]>(w), b)
body = y = @y.activation(Add?(c, residual))
[pass.fuse]
as-function = yes"""


@onnxpare.rule("""c = Conv<group = 1>(x:float, w:const:rank4, b?)
                  y = Relu|Sigmoid|Tanh(Add?(c, residual))""")
def fuse(match: onnxpare.Match) -> onnxpare.Outcome:
    weights = match["w"].numpy()
    if len(weights) % 16 != 0:
        return match.reject("the output channels do not fill vectors of 16")
    fused = "y = com.acme::ConvAct<@c, activation = @y>(x, packed, b, residual)"
    return match.replace(fused, packed=weights.transpose(2, 3, 1, 0))
