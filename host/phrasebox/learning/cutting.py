"""Frames of target speech to the piece of the recording that is played."""

import numpy as np

from phrasebox.corpus.pair import Recording
from phrasebox.learning.degrade import frame_powers
from phrasebox.learning.hearing import Heard
from phrasebox.learning.rules import Piece
from phrasecore.features import HOP

_NEAR = 16  # frames
_FAINTEST = 10 ** (-45 / 10)
_INTO_SILENCE = 2 * HOP  # kept where a part meets a pause
_LEEWAY = HOP // 2
_SMOOTHING = HOP // 4


def whole(recording: Recording, heard: Heard) -> Piece:
    """The speech, with any faint sound close to it, such as the release of a last "p"."""
    power = frame_powers(recording.samples)
    first, last = heard.frames[[0, -1]]
    near = np.arange(max(first - _NEAR, 0), min(last + _NEAR + 1, len(power)))
    audible = near[power[near] > max(power.max() * _FAINTEST, 4 * np.quantile(power, 0.05))]
    start, end = audible.min(initial=first) * HOP, (audible.max(initial=last) + 1) * HOP
    return Piece(recording, int(max(start - _INTO_SILENCE, 0)), int(min(end + _INTO_SILENCE, len(recording.samples))))


def _quietest(samples: np.ndarray, near: int) -> int:
    first = max(near - _LEEWAY - _SMOOTHING // 2, 0)
    around = samples[first : near + _LEEWAY + _SMOOTHING // 2].astype(np.float32)
    return first + _SMOOTHING // 2 + int(np.convolve(around**2, np.ones(_SMOOTHING), "valid").argmin())


def part(recording: Recording, heard: Heard, span: slice) -> Piece:
    def cut(frame: int, at_pause: int) -> int:
        joined = 0 < frame < len(heard) and heard.frames[frame] == heard.frames[frame - 1] + 1
        return _quietest(recording.samples, heard.sample(frame)) if joined else at_pause

    start = cut(span.start, heard.sample(span.start) - _INTO_SILENCE)
    end = cut(span.stop, heard.sample(span.stop - 1) + HOP + _INTO_SILENCE)
    return Piece(recording, max(start, 0), min(end, len(recording.samples)))
