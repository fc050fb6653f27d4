"""A recording as the shipped encoder hears it, in quiet and through rooms and noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from phrasebox.learning.degrade import Random, babble, degrade, frame_powers, machinery, resped, speech_level
from phrasebox.learning.frames import feature_frames
from phrasebox.learning.network import Network
from phrasecore.encoder import EXTRAS
from phrasecore.features import BANDS, HOP, MOVEMENT_AT, WIDTH, WINDOW

LEAD_FRAMES = 10  # of quiet on each side, as when a button is held
CEPSTRA = 16
TUNES = 1
_BODY_DB = 25
_FAINTEST = 10 ** (-42 / 10)  # speech, in power against the loudest frame
_LONGEST_GAP = 5  # frames of quiet that still count as part of a word


class Condition(NamedTuple):
    speed: int  # per cent, which also makes the voice higher or lower
    snr_db: float
    room: bool
    narrow: bool = False  # as through a telephone


CONDITIONS = (
    Condition(93, 35, room=False),
    Condition(108, 35, room=False),
    Condition(100, 30, room=False, narrow=True),
    Condition(100, 18, room=True),
    Condition(100, 12, room=True),
    Condition(100, 10, room=True),
)


def sound_map(network: Network) -> np.ndarray:
    """From the last layer's inputs, and a 1, to the shipped outputs, cepstra and their slopes, and then the tune."""
    learnt = network.layers[-1].affine()[:-EXTRAS] / 32
    cosines = np.pad(fft.dct(np.eye(BANDS), norm="ortho", axis=0)[1 : CEPSTRA + 1], ((0, 0), (0, WIDTH - BANDS)))
    cosines *= np.arange(2, CEPSTRA + 2)[:, None] ** 0.6 / 200  # evens out their spread
    cepstra = np.zeros((2 * CEPSTRA, learnt.shape[1]))
    cepstra[:, -1 - network.skip : -1] = np.kron([[0.5, 3, 0.5], [-3, 0, 3]], cosines)
    tune = np.zeros((TUNES, learnt.shape[1]))
    tune[0, -1 - network.skip + MOVEMENT_AT :: WIDTH] = 1 / 8
    return np.r_[learnt, cepstra, tune].astype(np.float32)


@dataclass(frozen=True)
class Heard:
    """Only the frames of speech: silence at the ends and pauses are left out."""

    sounds: np.ndarray  # conditions x frames x sounds; the first condition is the recording as it is
    tune: np.ndarray  # the same for the pitch's movement, which must not sway the search for recurring words
    frames: np.ndarray  # where each lies in the recording
    depths: np.ndarray  # how many dB each is below the loudest

    def __len__(self) -> int:
        return len(self.frames)

    def body(self) -> slice:
        """Without the faint ends, which in a noisy recording are as likely noise as speech."""
        loud = np.flatnonzero(self.depths < _BODY_DB)
        return slice(max(int(loud[0]) - 2, 0), int(loud[-1]) + 3)

    def sample(self, frame: int) -> int:
        """Where one of these frames begins in the recording."""
        return int(self.frames[frame]) * HOP - (WINDOW - HOP) // 2


def as_pressed(samples: np.ndarray, random: Random) -> np.ndarray:
    """With faint hiss around it, since no microphone is digitally silent."""
    padded = np.pad(samples - samples.mean(dtype=np.float32), LEAD_FRAMES * HOP)
    padded += random.standard_normal(len(padded), np.float32) * speech_level(padded) * 10 ** (-50 / 20)
    return (padded * (16000 / max(np.abs(padded).max(), 1))).astype(np.int16)


def in_the_field(pressed: np.ndarray, condition: Condition, voices: Sequence[np.ndarray], random: Random) -> np.ndarray:
    samples = pressed if condition.speed == 100 else resped(pressed, condition.speed)
    noise = babble(voices, len(samples), random) if random.random() < 0.35 else machinery(len(samples), random)
    return degrade(samples, noise, condition.snr_db, random, room=condition.room, narrow=condition.narrow)


def _spoken(network: Network, power: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    speech_row = network.layers[-1].affine()[-EXTRAS]
    spoken = (inputs @ speech_row[:-1] + speech_row[-1] > 128) & (power > power.max() * _FAINTEST)
    spoken[:LEAD_FRAMES] = spoken[-LEAD_FRAMES:] = False
    stretches, count = ndimage.label(ndimage.binary_closing(spoken, np.ones(_LONGEST_GAP + 1, bool)))
    kept = np.zeros(len(spoken), bool)
    for stretch in (stretches == number + 1 for number in range(count)):
        # Breaths and clicks are short or faint.
        if stretch.sum() >= 4 and np.sort(power[stretch])[-3] > power[spoken].max() / 300:
            kept |= stretch
    return np.flatnonzero(kept)


def hear(network: Network, samples: np.ndarray, random: Random, voices: Sequence[np.ndarray] = ()) -> Heard:
    """With `voices` to make babble from, also in each of CONDITIONS."""
    pressed = as_pressed(samples, random)
    power, inputs = frame_powers(pressed), network.last_inputs(feature_frames(pressed))
    spoken = _spoken(network, power, inputs)
    copies = [inputs[spoken]]
    for condition in CONDITIONS if voices else ():
        copy = network.last_inputs(feature_frames(in_the_field(pressed, condition, voices, random)))
        copies.append(copy[np.rint(spoken * 100 / condition.speed).astype(int)])
    affine = sound_map(network)
    sounds = np.array(copies, np.float32) @ affine[:, :-1].T + affine[:, -1]
    depths = 10 * np.log10(power[spoken].max(initial=1) / (power[spoken] + 1))
    return Heard(sounds[..., :-TUNES], sounds[..., -TUNES:], spoken - LEAD_FRAMES, depths)
