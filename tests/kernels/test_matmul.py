"""The matrix product and each twin, against numpy."""

import runpy
import sys
import types

import numpy as np
import pytest

from phrasebox.emulation.calls import record
from phrasebox.emulation.cores import CORES
from phrasebox.emulation.replay import KERNELS_FOLDER, EmulatedKernels
from phrasecore.kernels.layers import MOST_COLUMNS, SUM_ZERO, match, matmul


def random_case(rows, columns, zeros=0.0):
    random = np.random.default_rng(rows * columns)
    vector = random.integers(-255, 256, columns) * (random.random(columns) >= zeros)
    return random.integers(-128, 128, (rows, columns)), vector


CASES = [
    *(random_case(rows, columns) for rows in (4, 12) for columns in (4, 8, 12, 16, 20, 28, 32, 40, 44, 220)),
    random_case(384, 32),
    random_case(100, 12),
    random_case(8, 224, zeros=0.7),
    random_case(8, 64, zeros=1),
    *((np.full((4, MOST_COLUMNS), w), np.full(MOST_COLUMNS, x)) for w in (-128, 127) for x in (-255, 255)),
]


def arguments(weights, vector):
    rows, columns = weights.shape
    return weights.astype(np.int8), vector.astype(np.int16), np.zeros(rows, np.uint32), rows << 16 | columns


def assert_exact(kernel):
    for weights, vector in CASES:
        given = arguments(weights, vector)
        kernel(*given)
        assert given[2].tolist() == (SUM_ZERO + weights @ vector).tolist()


def test_the_host_gives_the_product():
    assert_exact(matmul)


def test_the_machine_code_gives_the_product(emulated):
    assert_exact(lambda *given: emulated.replay(record("matmul", matmul, *given)))


def test_the_codebooks_products_are_exact_up_to_16_bits(emulated):
    random = np.random.default_rng(0)
    vector = np.r_[129, 129, random.integers(-20, 21, 38)]
    codebook = random.integers(-60, 61, (192, 40))
    extremes = random.choice(len(codebook), 100, replace=False)
    codebook[extremes] = np.outer(random.choice([-127, 127], 100), np.arange(40) < 2)
    call = record("match", match, *arguments(codebook, vector))
    emulated.replay(call)
    assert np.abs(codebook @ vector).max() == 32766


def test_the_ulab_twin_is_exact_in_32_bit_floats(monkeypatch):
    """The real ulab that runs here has 64-bit floats, so numpy plays a board's."""

    def dot(matrix, vector):
        return np.cumsum(matrix.astype(np.float32) * vector.astype(np.float32), axis=1, dtype=np.float32)[:, -1]

    narrow = types.SimpleNamespace(frombuffer=np.frombuffer, int8=np.int8, int16=np.int16, dot=dot)
    monkeypatch.setitem(sys.modules, "ulab", types.SimpleNamespace(numpy=narrow))
    assert_exact(runpy.run_path(str(KERNELS_FOLDER / "ulab.py"))["TWINS"]["matmul"])


@pytest.mark.parametrize(
    ("architecture", "twins", "rows", "columns", "zeros", "most_cycles"),
    [
        ("armv7emsp", "thumb2", 112, 224, 0, 2),
        ("armv6m", "thumb1", 112, 224, 0, 6),
        ("armv6m", "thumb1", 112, 224, 0.5, 3.5),
        ("xtensawin", "unrolled", 112, 224, 0, 12.5),
        ("xtensawin", "unrolled", 112, 224, 0.5, 7),
    ],
)
def test_cycles_for_a_multiply_add(architecture, twins, rows, columns, zeros, most_cycles):
    call = record("matmul", matmul, *arguments(*random_case(rows, columns, zeros)))
    assert 1 < EmulatedKernels(CORES[architecture], twins).replay(call) / (rows * columns) <= most_cycles
