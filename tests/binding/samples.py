"""Small models for the tests of the Python package."""

import judge

WRONG_RULE = {"rewrite.match": "y = Sigmoid(x)", "rewrite.replace": "y = HardSigmoid(x)"}


def layers():
    """Conv, BatchNormalization, Sigmoid and Mul, of which the first two fuse."""
    return judge.parse("""
    g (float[batch, 3, height, width] x) => (float[batch, 1, height, width] y)
        <float[1, 3, 1, 1] w = {1.0, 2.0, 3.0}, float[1] k = {0.5}> {
        c = Conv(x, w)
        features = BatchNormalization(c, k, k, k, k)
        s = Sigmoid(features)
        y = Mul(features, s)
    }""")


def loose_ends():
    """An input with a default, an input that nothing reads, and two outputs."""
    return judge.parse("""
    g (float[n, 2] x, float[2] k, float[1] idle) => (float[n, 2] y, float[n, 2] z)
        <float[2] k = {1.0, 2.0}> {
        minus = Neg(k)
        y = Add(x, minus)
        z = Relu(x)
    }""")


def names(values):
    return [value.name for value in values]


def dims(value):
    return [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]
