"""From samples to common and different parts."""

import numpy as np
import pytest
from scipy import linalg, signal

from phrasebox.pairwise.cepstra import Utterance, analyse, lpc_cepstra, predictors
from phrasebox.pairwise.curves import angles, distance_curves, obvious_minima, windows
from phrasebox.pairwise.parts import NOWHERE, common_parts, repair, sequences


def sounds(seed, steps):
    return np.random.default_rng(seed).normal(size=(5 * steps, 20)).astype(np.float32)


def heard(*stretches):
    return windows(Utterance(np.concatenate(stretches), 0))


def test_predictors_recover_an_autoregressive_process():
    sound = signal.lfilter([1], [1, -1.3, 0.8], np.random.default_rng(0).normal(0, 1000, 400_000))
    assert predictors(sound[None])[0] == pytest.approx([1.3, -0.8, *[0] * 10], abs=0.02)


def test_predictors_equal_levinsons_recursion():
    frame = np.random.default_rng(0).normal(0, 1000, 480)
    lags = np.correlate(frame, frame, "full")[479:492]
    assert predictors(frame[None])[0] == pytest.approx(linalg.solve_toeplitz(lags[:-1], lags[1:]), abs=1e-6)


def test_cepstra_are_the_power_sums_of_the_poles():
    poles = 0.9 * np.exp(1j * np.array([0.3, 0.7, 1.2, 1.9, 2.3, 2.9]))
    poles = np.r_[poles, poles.conj()]
    expected = [(poles**n).sum().real / n for n in range(1, 21)]
    assert lpc_cepstra(-np.poly(poles).real[None, 1:])[0] == pytest.approx(expected)


def test_analysis_has_a_frame_every_15_ms_of_speech_at_any_level():
    speech = np.random.default_rng(0).integers(-2000, 2000, 24000).astype(np.int16)
    quiet, loud = (analyse(np.pad(speech * gain, 4800)) for gain in (1, 8))
    assert quiet.cepstra.shape == (101, 20)
    assert quiet.sample(0) == pytest.approx(4800, abs=240)
    assert np.allclose(quiet.cepstra, loud.cepstra, atol=1e-3)


def test_digital_silence_inside_speech_has_finite_cepstra():
    burst = np.random.default_rng(0).integers(-2000, 2000, 2400).astype(np.int16)
    assert np.isfinite(analyse(np.r_[burst, np.zeros(4800, np.int16), burst]).cepstra).all()


def test_a_point_of_a_curve_is_the_least_sum_of_squares_within_its_step():
    test, reference = sounds(0, 4), sounds(1, 6)
    curves = distance_curves(heard(test), heard(reference)).distances
    squares = [((test[3:13] - reference[at : at + 10]) ** 2 * np.arange(1, 21)).sum() for at in range(11, 16)]
    assert curves.shape == (4, 6)
    assert np.exp(curves[1, 3]) == pytest.approx(min(squares), rel=1e-4)


@pytest.mark.parametrize(
    ("curve", "degrees"), [([1, 0, 1], 90), ([0, 1, 2], 180), ([0, 1, 0], 270), ([3**0.5, 0, 3**0.5], 60)]
)
def test_angles(curve, degrees):
    assert angles(np.array([curve], float))[0, 0] == pytest.approx(degrees)


def test_a_minimum_is_obvious_only_where_the_curve_is_sharpest():
    curves = [[3, 3, 0, 3, 3, 2.5, 3], [0.2, 0, 0.2, 3, 1, 3, 3], [0, 1, 2, 3, 1, 3, 3], [1, 0, 1, 1, 9, 1, 1]]
    assert obvious_minima(np.array(curves)).tolist() == [True, False, True, True]


@pytest.mark.parametrize(
    ("obvious", "nearest", "found"),
    [
        ("11111", [2, 7, 13, 17, 21], [[0, 1, 2, 3, 4]]),
        ("1100111", [2, 7, 0, 0, 22, 27, 32], [[0, 1, 4, 5, 6]]),
        ("111111", [2, 7, 90, 17, 22, 27], [[0, 1, 3, 4, 5]]),
        ("101111", [2, 7, 12, 17, 22, 27], [[2, 3, 4, 5]]),
        ("111000111", range(2, 45, 5), []),
        ("101010101", range(2, 45, 5), []),
        ("1111", [2, 7, 12, 17], []),
        ("11111", [22, 17, 12, 7, 2], []),
        ("11111", [7, 7, 7, 7, 7], []),
    ],
)
def test_minima_must_follow_one_another(obvious, nearest, found):
    assert sequences(np.array([mark == "1" for mark in obvious]), np.array(nearest)) == found


@pytest.mark.parametrize(
    ("marks", "repaired"),
    [
        ("00011000", "00000000"),
        ("11100111", "11111111"),
        ("110000", "000000"),
        ("000111000", "000111000"),
        ("..1000AA11..", "..0000AA11.."),
    ],
)
def test_repair(marks, repaired):
    assert repair(marks) == repaired


def test_a_shared_stretch_is_found_though_it_lies_between_steps():
    shared = sounds(0, 8)
    there, back = common_parts(heard(sounds(1, 6), shared), heard(sounds(2, 2), sounds(3, 1)[:2], shared, sounds(4, 6)))
    assert there[:5] == [NOWHERE] * 5
    assert there[7:13] == [3, 4, 5, 6, 7, 8]
    assert back[3:9] == [7, 8, 9, 10, 11, 12]
    assert set(back[12:]) == {NOWHERE}


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_the_shortest_utterances_have_no_common_part(steps):
    assert common_parts(heard(sounds(0, steps)), heard(sounds(0, 9))) == ([NOWHERE] * steps, [NOWHERE] * 9)
