"""The paper's features: LPC cepstra of 30 ms Hamming frames every 15 ms."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg

from phrasecore.features import RATE

FRAME = RATE * 30 // 1000
FRAME_HOP = RATE * 15 // 1000
LPC_ORDER = 12
CEPSTRA = 20
STEP_FRAMES = 5  # a step is the 75 ms from one window to the next; parts are measured in steps
STEP = STEP_FRAMES * FRAME_HOP
_EMPHASIS = 0.97
_FAINTEST = 10 ** (-35 / 10)  # speech, in power against the loudest frame


@dataclass(frozen=True, eq=False)
class Utterance:
    """A recording without the silence at its ends."""

    cepstra: np.ndarray  # frames x CEPSTRA
    first_sample: int

    @property
    def steps(self) -> int:
        return -(-len(self.cepstra) // STEP_FRAMES)

    def sample(self, step: float) -> int:
        """Where a step begins in the recording."""
        return self.first_sample + int(step * STEP)


def predictors(frames: np.ndarray) -> np.ndarray:
    """For each frame, the a[k] that best give x[n] as the sum of a[k] x[n - 1 - k], by the autocorrelation method."""
    width = frames.shape[1]
    lags = np.stack([(frames[:, lag:] * frames[:, : width - lag]).sum(1) for lag in range(LPC_ORDER + 1)], 1)
    lags[:, 0] += 1  # digital silence has no predictor
    return np.linalg.solve(lags[:, linalg.toeplitz(np.arange(LPC_ORDER))], lags[:, 1:, None])[..., 0]


def lpc_cepstra(coefficients: np.ndarray) -> np.ndarray:
    """Cepstra 1 to CEPSTRA of each row's all-pole filter. Cepstrum 0 is only the level."""
    padded = np.pad(coefficients, ((0, 0), (1, CEPSTRA - coefficients.shape[1])))
    cepstra = np.zeros_like(padded)
    for n in range(1, CEPSTRA + 1):
        k = np.arange(1, n)
        cepstra[:, n] = padded[:, n] + (cepstra[:, k] * padded[:, n - k]) @ k / n
    return cepstra[:, 1:]


def analyse(samples: np.ndarray) -> Utterance:
    """Of int16 samples at 16 kHz, at least one frame long."""
    sound = samples.astype(np.float64)
    power = sliding_window_view(sound, FRAME)[::FRAME_HOP].var(1)
    first, last = np.flatnonzero(power >= power.max() * _FAINTEST)[[0, -1]]
    sound[1:] -= _EMPHASIS * sound[:-1]
    frames = sliding_window_view(sound, FRAME)[::FRAME_HOP][first : last + 1] * np.hamming(FRAME)
    return Utterance(lpc_cepstra(predictors(frames)).astype(np.float32), int(first) * FRAME_HOP + FRAME_HOP // 2)
