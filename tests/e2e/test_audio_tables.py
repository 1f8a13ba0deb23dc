"""The tables that audio front ends build fold, at their real sizes, to what onnxruntime computes."""

import pytest

import judge


def mel(bands, length, rate, lowest, highest):
    return f"""g (float[2, {length // 2 + 1}] x) => (float[2, {bands}] y)
        <int64 bands = {{{bands}}}, int64 length = {{{length}}}, int64 rate = {{{rate}}},
         float lowest = {{{lowest}}}, float highest = {{{highest}}}>
        {{ table = MelWeightMatrix(bands, length, rate, lowest, highest)  y = MatMul(x, table) }}"""


@pytest.mark.parametrize(
    "settings",
    [(80, 400, 16000, 0, 8000), (128, 1024, 22050, 20, 11025), (40, 511, 16000, 120, 7500)],
)
def test_mel_filters_fold(optimize, source, settings):
    result = optimize(mel(*settings))

    assert judge.operators(result) == {"MatMul": 1}
    judge.assert_equivalent(source, result, tolerance=1e-6)


def test_mel_filters_stay_when_an_edge_lies_just_on_a_bin(optimize):
    assert "MelWeightMatrix" in judge.operators(optimize(mel(8, 399, 16000, 40, 7000)))


def test_a_windowed_fourier_basis_folds(optimize, source):
    result = optimize("""g (float[2, 400] x) => (float[2, 402] y)
        <int64 n = {400}, int64[2] square = {400, 400}, int64[1] last = {-1},
         int64[2] rows = {400, -1}>
        {
          zeros = ConstantOfShape(square)
          identity = EyeLike(zeros)
          window = HannWindow(n)
          diagonal = Mul(identity, window)
          signals = Unsqueeze(diagonal, last)
          spectra = DFT<onesided = 1>(signals)
          basis = Reshape(spectra, rows)
          y = MatMul(x, basis)
        }""")

    assert judge.operators(result) == {"MatMul": 1}
    judge.assert_equivalent(source, result)


@pytest.mark.parametrize("length", [6, 7])
def test_the_inverse_of_half_a_spectrum_folds(optimize, source, length):
    result = optimize(f"""g (float[1, {length}, 1] x) => (float[1, {length}, 1] y)
        <float[1, 4, 2] half = {{1, 0, 2, 3, -4, 5, 6, 0.5}}, int64 n = {{{length}}}>
        {{ signal = DFT<inverse = 1, onesided = 1>(half, n)  y = Add(x, signal) }}""")

    assert judge.operators(result) == {"Add": 1}
    judge.assert_equivalent(source, result)
