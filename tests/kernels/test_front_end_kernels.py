"""The integer kernels against the floating-point sums that they stand for."""

import numpy as np
import pytest

from phrasecore.kernels import layers, spectrum


def test_the_fft_is_numpys_within_rounding():
    signal = np.random.default_rng(0).integers(-16384, 16384, (256, 2))
    angles = -np.pi * np.arange(256) / 256
    twiddles = np.rint(32767 * np.c_[np.cos(angles), np.sin(angles)]).astype(np.int16)
    points = signal[[int(f"{index:08b}"[::-1], 2) for index in range(256)]].astype(np.int16)
    spectrum.fft_q15(points, twiddles)
    assert np.abs(points @ [1, 1j] - np.fft.fft(signal @ [1, 1j]) / 256).max() < 8 * 2**0.5  # a step at each stage


def test_stack_lays_out_dilated_taps_and_repeats_the_first_frame():
    history, window = np.zeros(8, np.uint32), np.zeros(3, np.uint32)
    plan = np.array([0, 1, 3, 2, 7], np.uint32)
    seen = []
    for frame in range(12):
        layers.stack(np.array([100 + frame], np.uint32), history, window, plan)
        seen.append(window.tolist())
    assert seen == [[100 + max(frame - lag, 0) for lag in (4, 2, 0)] for frame in range(12)]


@pytest.mark.parametrize("loudest", [20, 255])
def test_normalise_keeps_the_direction_and_leaves_the_rest(loudest):
    before = np.random.default_rng(loudest).integers(-loudest, loudest + 1, 36)
    vector = before.astype(np.int16)
    layers.normalise(vector, 32)
    assert np.abs(vector[:32] - before[:32] * layers.UNIT / np.linalg.norm(before[:32])).max() < 1
    assert vector[32:].tolist() == before[32:].tolist()
