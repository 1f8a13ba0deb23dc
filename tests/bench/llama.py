"""A Llama in float16, as torch exports it with constant folding off.

Every weight stands behind a Transpose, every constant is a node, and sizes are read anew in each
layer. The default sizes are those of Llama 3.2 1B, with an output layer of its own: 3 GB.
"""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, numpy_helper

from heavy_models import FLOAT, HALF, Builder

END = np.iinfo(np.int64).max


@dataclass
class Llama:
    b: Builder
    layers: int = 16
    words: int = 128256
    width: int = 2048
    inner: int = 8192
    heads: int = 32
    key_heads: int = 8

    @property
    def head_size(self):
        return self.width // self.heads

    def literal(self, value, dtype=np.int64):
        return self.b("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def size(self, x, axis):
        return self.b("Gather", self.b("Shape", x), self.literal(axis), axis=0)

    def unsqueeze(self, x, axis):
        return self.b("Unsqueeze", x, self.literal([axis]))

    def sizes(self, *dims):
        """A list of numbers and of computed sizes."""
        parts = [self.unsqueeze(d, 0) if isinstance(d, str) else self.literal([d]) for d in dims]
        return self.b("Concat", *parts, axis=0)

    def linear(self, x, inputs, outputs):
        weight = self.b.large(outputs, inputs, dtype=HALF)
        return self.b("MatMul", x, self.b("Transpose", weight, perm=[1, 0]))

    def norm(self, x):
        b = self.b
        wide = b("Cast", x, to=FLOAT)
        mean = b("ReduceMean", b("Pow", wide, self.literal(2, np.float32)), axes=[-1])
        root = b("Sqrt", b("Add", mean, self.literal(1e-5, np.float32)))
        normal = b("Mul", wide, b("Div", self.literal(1, np.float32), root))
        scale = b.constant(1 + b.random.standard_normal(self.width) / 10, np.float16)
        return b("Mul", scale, b("Cast", normal, to=HALF))

    def rotations(self, positions):
        b = self.b
        rates = 5e5 ** -(np.arange(0, self.head_size, 2) / self.head_size)
        steps = self.unsqueeze(b("Cast", self.unsqueeze(positions, 0), to=FLOAT), 2)
        angles = b("Mul", steps, b.constant(rates, np.float32))
        both = b("Concat", angles, angles, axis=-1)
        return [b("Cast", b(op, both), to=HALF) for op in ("Cos", "Sin")]

    def rotate(self, x, cos, sin):
        b, middle = self.b, self.head_size // 2
        first, second = (
            b("Slice", x, *(self.literal([n]) for n in (start, end, 3, 1)))
            for start, end in ((0, middle), (middle, END))
        )
        turned = b("Concat", b("Neg", second), first, axis=-1)
        along = b("Mul", x, self.unsqueeze(cos, 1))
        return b("Add", along, b("Mul", turned, self.unsqueeze(sin, 1)))

    def project(self, x, heads):
        product = self.linear(x, self.width, heads * self.head_size)
        shape = self.sizes(self.size(x, 0), self.size(x, 1), heads, self.head_size)
        return self.b("Transpose", self.b("Reshape", product, shape), perm=[0, 2, 1, 3])

    def repeat(self, x):
        batch, length = self.size(x, 0), self.size(x, 2)
        copies = self.heads // self.key_heads
        shape = self.sizes(batch, self.key_heads, copies, length, self.head_size)
        wide = self.b("Expand", self.unsqueeze(x, 2), shape)
        return self.b("Reshape", wide, self.sizes(batch, self.heads, length, self.head_size))

    def attention(self, x, rotations, mask):
        b = self.b
        q = self.rotate(self.project(x, self.heads), *rotations)
        k = self.repeat(self.rotate(self.project(x, self.key_heads), *rotations))
        v = self.repeat(self.project(x, self.key_heads))
        scores = b("MatMul", q, b("Transpose", k, perm=[0, 1, 3, 2]))
        scores = b("Add", b("Mul", scores, self.literal(self.head_size**-0.5, np.float16)), mask)
        weights = b("Cast", b("Softmax", b("Cast", scores, to=FLOAT), axis=-1), to=HALF)
        mixed = b("Transpose", b("MatMul", weights, v), perm=[0, 2, 1, 3])
        merged = b("Reshape", mixed, self.sizes(self.size(x, 0), self.size(x, 1), -1))
        return self.linear(merged, self.width, self.width)

    def feed_forward(self, x):
        b = self.b
        gate, up = (self.linear(x, self.width, self.inner) for _ in range(2))
        active = b("Mul", gate, b("Sigmoid", gate))
        return self.linear(b("Mul", active, up), self.inner, self.width)

    def logits(self):
        b = self.b
        ids = b.input(["B", "T"], TensorProto.INT64)
        x = b("Gather", b.large(self.words, self.width, dtype=HALF), ids)
        positions = b("Range", self.literal(0), self.size(ids, 1), self.literal(1))
        rotations = self.rotations(positions)
        is_later = b("Greater", positions, self.unsqueeze(positions, 1))
        causal = b("Where", is_later, self.literal(-65504, np.float16), self.literal(0, np.float16))
        mask = b("Add", causal, b.input(["B", 1, 1, "T"], HALF))
        for _ in range(self.layers):
            x = b("Add", x, self.attention(self.norm(x), rotations, mask))
            x = b("Add", x, self.feed_forward(self.norm(x)))
        b.result_shape = ["B", "T", self.words]
        return self.linear(self.norm(x), self.width, self.words)


def llama(b, **sizes):
    """An unoptimized export of a Llama of a billion parameters."""
    return Llama(b, **sizes).logits()
