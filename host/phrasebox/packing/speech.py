"""Pieces of target speech, levelled and coded as `phrasecore.kernels.speech` plays them."""

from functools import cache

import numba
import numpy as np
from scipy import signal

from phrasebox.learning.degrade import speech_level
from phrasebox.learning.rules import Piece
from phrasecore.features import RATE
from phrasecore.kernels.speech import PHASES, STEPS, TAPS

FULL_KILOHERTZ = RATE // 1000
LEAST_KILOHERTZ = 8
SPEECH_LEVEL = 32768 * 10 ** (-18 / 20)
PEAK = 30000
STEP_SIZES = np.rint(np.geomspace(7, 32767, STEPS)).astype(np.int64)


@cache
def resampler_tables() -> bytes:
    distances = np.arange(TAPS) - (TAPS // 2 - 1) - np.arange(PHASES)[:, None] / PHASES
    taps = np.sinc(distances) * np.cos(np.pi * distances / (TAPS + 1)) ** 2
    filters = np.rint(taps / taps.sum(1, keepdims=True) * 2**14)
    return np.r_[filters.ravel(), STEP_SIZES].astype("<i2").tobytes()


def coded_bytes(piece: Piece, kilohertz: int) -> int:
    """Half a byte a sample, and enough past the end to fill the interpolation filter."""
    return ((piece.end - piece.start) * kilohertz // FULL_KILOHERTZ + TAPS) // 2


@numba.njit(cache=True, nogil=True)
def _after(value: int, step: int, code: int) -> tuple[int, int]:
    change = (STEP_SIZES[step] * (2 * (code & 7) + 1)) >> 3
    value += -change if code & 8 else change
    step += 2 * (code & 3) + 2 if code & 4 else -1
    return min(max(value, -32768), 32767), min(max(step, 0), STEPS - 1)


@numba.njit(cache=True, nogil=True)
def _nearest_code(sample: int, value: int, step: int) -> int:
    return min(abs(sample - value) * 4 // STEP_SIZES[step], 7) + (8 if sample < value else 0)


@numba.njit(cache=True, nogil=True)
def _adpcm(samples: np.ndarray, step: int) -> np.ndarray:
    """Of the nearest code and its neighbours, takes the one that also serves the next two samples best."""
    codes = np.zeros(len(samples), np.uint8)
    value = 0
    for at in range(len(samples)):
        nearest = _nearest_code(samples[at], value, step)
        least = 1 << 62
        for code in range(max(nearest - 1, nearest & 8), min(nearest + 1, nearest | 7) + 1):
            tried_value, tried_step = _after(value, step, code)
            error = (samples[at] - tried_value) ** 2
            for sample in samples[at + 1 : at + 3]:
                tried_value, tried_step = _after(
                    tried_value, tried_step, _nearest_code(sample, tried_value, tried_step)
                )
                error += (sample - tried_value) ** 2
            if error < least:
                least, codes[at] = error, code
        value, step = _after(value, step, int(codes[at]))
    return codes


def code_piece(piece: Piece, kilohertz: int) -> tuple[bytes, int]:
    """The piece's bytes and its first ADPCM step. The gain is the whole recording's, so words keep their stress."""
    whole = piece.recording.samples.astype(np.float32)
    whole -= whole.mean()
    samples = signal.resample_poly(whole[piece.start : piece.end], kilohertz, FULL_KILOHERTZ)
    samples *= min(SPEECH_LEVEL / speech_level(whole), PEAK / max(np.abs(samples).max(), 1))
    padded = np.zeros(2 * coded_bytes(piece, kilohertz), np.int64)
    padded[: len(samples)] = np.rint(samples)
    step = min(int(np.searchsorted(STEP_SIZES, np.abs(np.diff(padded[:8], prepend=0)).mean())), STEPS - 1)
    codes = _adpcm(padded, step)
    return (codes[::2] | codes[1::2] << 4).tobytes(), step
