"""Frames of target speech to the piece of the recording that is played."""

import numpy as np

from phrasebox.corpus.pair import Recording
from phrasebox.learning.hearing import Heard
from phrasebox.learning.rules import Piece
from phrasecore.features import HOP

_BEFORE, _AFTER = 4 * HOP, 6 * HOP  # kept around a whole recording, whose faintest sounds may be missed
_INTO_SILENCE = 2 * HOP  # kept where a part meets a pause
_LEEWAY = HOP // 2
_SMOOTHING = HOP // 4


def whole(recording: Recording, heard: Heard) -> Piece:
    start, end = heard.sample(0) - _BEFORE, heard.sample(-1) + HOP + _AFTER
    return Piece(recording, max(start, 0), min(end, len(recording.samples)))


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
