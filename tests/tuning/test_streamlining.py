"""Streamlined viper, as machine code, against the source as the host runs it."""

import itertools
import runpy

import numpy as np
import pytest

from phrasebox.emulation.calls import record
from phrasebox.emulation.cores import CORES
from phrasebox.emulation.replay import EmulatedKernels
from phrasecore.kernels import spectrum

SOURCE = """
import micropython
from micropython import const

_STEP = const(3)

@micropython.viper
def bounds(words: ptr32, first: int, end: int):
    for i in range(first, end):
        words[i] += i
        end = 0
    for i in range(5, 5):
        words[i] = 0
    for i in range(2, 23):
        words[i + 1] = words[i] + words[24 - i]

@micropython.viper
def counters(words: ptr32, first: int, end: int) -> int:
    for kept in range(7):
        words[kept] = first
    for i in range(end):
        if i == first:
            continue
        words[i] ^= 5
    for j in range(0, end, _STEP):
        words[j] += 1
    return kept

@micropython.viper
def moving_indices(words: ptr32, first: int, end: int):
    words[first + 1] = words[first] + words[first + 2]
    first += 1
    words[first + 1] += words[first]
    while words[first] + words[first + 1] > 0 and first < end:
        words[first + _STEP] = words[end - first] & 255
        if words[first] & 1:
            first += 1
        words[first] = words[2 * first + 1] >> 1
        first += 1

@micropython.viper
def operands(words: ptr32, first: int, end: int) -> int:
    total = first
    while total < 100:
        less = 3 < words[end] - first
        if less:
            total += 1 << (words[first] & 3)
        total = 50 - (end - total) + (7 if 9 >= total else 2)
    return total
"""


@pytest.fixture(scope="module")
def emulated():
    return EmulatedKernels(CORES["xtensawin"])


@pytest.mark.parametrize("name", ["bounds", "counters", "moving_indices", "operands"])
def test_it_means_the_same(emulated, name, tmp_path):
    path = tmp_path / "sample.py"
    path.write_text(SOURCE)
    plain = runpy.run_path(str(path))[name]
    emulated.kernels[name] = getattr(emulated.load(path), name)
    for first, end in itertools.product((0, 1, 6), (0, 1, 4, 5, 11, 16)):
        words = np.random.default_rng(end).integers(0, 1000, 40, np.uint32)
        emulated.replay(record(name, plain, words, first, end))


def test_it_saves_cycles(emulated):
    call = record("slide", spectrum.slide, np.arange(320, dtype=np.int16), np.ones(481, np.uint32))
    assert emulated.replay(call) < EmulatedKernels(CORES["xtensawin"], tuned=False).replay(call) / 2
