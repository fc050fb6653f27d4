"""A recording as the shipped encoder hears it, in quiet and through rooms and noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft, ndimage

from phrasebox.learning.degrade import Random, babble, degrade, machinery, speech_level
from phrasebox.learning.frames import feature_frames
from phrasebox.learning.network import shipped_network
from phrasecore.encoder import EXTRAS
from phrasecore.features import BANDS, HOP, WIDTH, WINDOW

LEAD_FRAMES = 10  # of quiet on each side, as when a button is held
CEPSTRA = 16
CONDITIONS = ((30, False), (18, True), (12, True), (10, True))  # dB of speech above the noise, and a room or none
_FAINTEST = 10 ** (-42 / 10)  # speech, in power against the loudest frame
_LONGEST_GAP = 5  # frames of quiet that still count as part of a word


@cache
def sound_map() -> np.ndarray:
    """From the last layer's inputs, and a 1, to the sounds: the shipped outputs, then cepstra and their slopes."""
    network = shipped_network()
    learnt = network.layers[-1].affine()[:-EXTRAS] / 32
    cosines = np.pad(fft.dct(np.eye(BANDS), norm="ortho", axis=0)[1 : CEPSTRA + 1], ((0, 0), (0, WIDTH - BANDS)))
    cosines *= np.arange(2, CEPSTRA + 2)[:, None] ** 0.6 / 200  # evens out their spread
    cepstra = np.zeros((2 * CEPSTRA, learnt.shape[1]))
    cepstra[:, -1 - network.skip : -1] = np.kron([[0.5, 3, 0.5], [-3, 0, 3]], cosines)
    return np.r_[learnt, cepstra].astype(np.float32)


@dataclass(frozen=True)
class Heard:
    """Only the frames of speech: silence at the ends and pauses are left out."""

    sounds: np.ndarray  # conditions x frames x sounds; the first condition is the recording as it is
    frames: np.ndarray  # where each lies in the recording

    def __len__(self) -> int:
        return len(self.frames)

    def sample(self, frame: int) -> int:
        """Where one of these frames begins in the recording."""
        return int(self.frames[frame]) * HOP - (WINDOW - HOP) // 2


def as_pressed(samples: np.ndarray, random: Random) -> np.ndarray:
    """With faint hiss around it, since no microphone is digitally silent."""
    padded = np.pad(samples - samples.mean(dtype=np.float32), LEAD_FRAMES * HOP)
    padded += random.standard_normal(len(padded), np.float32) * speech_level(padded) * 10 ** (-50 / 20)
    return (padded * (16000 / max(np.abs(padded).max(), 1))).astype(np.int16)


def in_the_field(
    pressed: np.ndarray, voices: Sequence[np.ndarray], snr: float, room: bool, random: Random
) -> np.ndarray:
    noise = babble(voices, len(pressed), random) if random.random() < 0.35 else machinery(len(pressed), random)
    return degrade(pressed, noise, snr, random, room=room)


def _spoken(pressed: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    speech_row = shipped_network().layers[-1].affine()[-EXTRAS]
    power = pressed[: len(inputs) * HOP].reshape(-1, HOP).var(1)
    spoken = (inputs @ speech_row[:-1] + speech_row[-1] > 128) & (power > power.max() * _FAINTEST)
    spoken[:LEAD_FRAMES] = spoken[-LEAD_FRAMES:] = False
    stretches, count = ndimage.label(ndimage.binary_closing(spoken, np.ones(_LONGEST_GAP + 1)))
    kept = np.zeros(len(spoken), bool)
    for stretch in (stretches == number + 1 for number in range(count)):
        # Breaths and clicks are short or faint.
        if stretch.sum() >= 4 and np.sort(power[stretch])[-3] > power[spoken].max() / 300:
            kept |= stretch
    return np.flatnonzero(kept)


def hear(samples: np.ndarray, random: Random, voices: Sequence[np.ndarray] = ()) -> Heard:
    """With `voices` to make babble from, also in each of CONDITIONS."""
    pressed = as_pressed(samples, random)
    copies = [pressed, *(in_the_field(pressed, voices, *condition, random) for condition in CONDITIONS if voices)]
    inputs = np.stack([shipped_network().last_inputs(feature_frames(copy)) for copy in copies]).astype(np.float32)
    spoken = _spoken(pressed, inputs[0])
    return Heard(inputs[:, spoken] @ sound_map()[:, :-1].T + sound_map()[:, -1], spoken - LEAD_FRAMES)
