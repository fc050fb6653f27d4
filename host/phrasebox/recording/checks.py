"""What is wrong with a take, while the speaker is still there to say it again."""

from dataclasses import dataclass

import numpy as np

from phrasebox.corpus.audio import FULL_SCALE, RATE
from phrasebox.corpus.limits import LEAST_PHRASE_SECONDS, MOST_PHRASE_SECONDS
from phrasebox.corpus.loudness import measure_loudness

_CLIPPED_LEVEL = 0.98 * FULL_SCALE
_CLIPPED_SAMPLES = RATE // 1000  # fewer are not heard
_FAINT_DB = -40
_LEAST_CONTRAST_DB = 25
_EDGE = RATE // 25
_CUT_WITHIN_DB = 12


@dataclass(frozen=True)
class Fault:
    message: str  # the cause and the next step
    keepable: bool = True  # false for a take that `learn` would not use


def find_fault(samples: np.ndarray) -> Fault | None:
    """The worst fault of a take of int16 samples at 16 kHz."""
    if len(samples) < LEAST_PHRASE_SECONDS * RATE:
        return Fault("Too short. Press Enter, speak, and only then press Enter again.", keepable=False)
    if len(samples) > MOST_PHRASE_SECONDS * RATE:
        return Fault(f"Too long. Say one phrase of {MOST_PHRASE_SECONDS} s at most.", keepable=False)
    loudness = measure_loudness(samples)
    if loudness.silent:
        return Fault("Silent. Check that the microphone is on, and that this program may use it.", keepable=False)
    if np.count_nonzero(np.abs(samples.astype(np.int32)) >= _CLIPPED_LEVEL) >= _CLIPPED_SAMPLES:
        return Fault("Clipped. Move back from the microphone, or turn its level down.")
    if loudness.speech < _FAINT_DB:
        return Fault("Faint. Come closer to the microphone, or turn its level up.")
    if loudness.contrast < _LEAST_CONTRAST_DB:
        return Fault("Noisy. Come closer to the microphone, or find a quieter place.")
    edges = (measure_loudness(edge).speech for edge in (samples[:_EDGE], samples[-_EDGE:]))
    if max(edges) > loudness.speech - _CUT_WITHIN_DB:
        return Fault("Cut off. Leave a short pause before and after the phrase.")
    return None
