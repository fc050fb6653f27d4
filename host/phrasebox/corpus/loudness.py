"""How loud a recording's speech and background are."""

from dataclasses import dataclass

import numpy as np

from phrasebox.corpus.audio import FULL_SCALE, RATE

_FRAME = RATE // 50
_INAUDIBLE_DB = -65
_FAINT_DB = -40
_STEADY_DB = 6


@dataclass(frozen=True)
class Loudness:
    """In decibels from full scale."""

    speech: float  # the loudest frame
    background: float  # what a tenth of the frames stay under

    @property
    def contrast(self) -> float:
        return self.speech - self.background

    @property
    def silent(self) -> bool:
        """Nothing at all, or only the faint and steady sound of an empty room."""
        return self.speech < _INAUDIBLE_DB or (self.speech < _FAINT_DB and self.contrast < _STEADY_DB)


def measure_loudness(samples: np.ndarray) -> Loudness:
    """Of int16 samples."""
    samples = np.pad(samples, (0, max(_FRAME - len(samples), 0)))
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME) / FULL_SCALE
    levels = 10 * np.log10(frames.var(axis=1) + 1e-10)  # the variance leaves out a microphone's offset
    return Loudness(float(levels.max()), float(np.percentile(levels, 10)))
