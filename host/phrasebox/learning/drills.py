"""What the encoder practises on: the user's sentences, with fillers swapped between them, in many rooms and noises."""

import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from phrasebox.learning.backgrounds import background
from phrasebox.learning.degrade import Random, degrade, frame_powers, resped, speech_level
from phrasebox.learning.frames import feature_frames, hops
from phrasebox.learning.free import Word
from phrasebox.learning.hearing import Heard

UNLABELLED, QUIET, STRANGE = -1, -2, -3  # frames that have no state
_LEVEL, _HISS = 1500, 5
_KEPT_FRAMES, _ADDED_FRAMES = 5, (5, 22)  # around the speech
_SPEEDS = (90, 95, 100, 100, 105, 110)
_SPLICED, _IN_THE_FIELD = 0.3, 0.7  # of the drills
_SPLICE_EVERY, _SPLICE_FRAMES = 15, (3, 9)
_SWAPPED = 0.2  # of the fillers, so that none is known by its neighbours
_DROWNED_DB, _CLEAR_DB, _LEAST_CLEARNESS = -6, 10, 0.15


class Regimen(NamedTuple):
    copies: int  # of each sentence, at most
    frames: int  # in all copies together, at most
    backwards: float  # the share of the copies that stand for unknown speech
    rate: float


class Stretch(NamedTuple):
    samples: np.ndarray  # frames x HOP
    states: np.ndarray  # of each frame
    filler: Word | None


Lesson = list[Stretch]


class Drill(NamedTuple):
    features: np.ndarray
    states: np.ndarray
    clearness: np.ndarray  # of each frame, from 0 for no speech to 1 for speech well above the noise
    clean: np.ndarray | None  # the features without noise, if it is strange


def lesson_of(samples: np.ndarray, heard: Heard, states: np.ndarray, fillers: list[tuple[Word, slice]]) -> Lesson:
    """A source, cut around its fillers. There is a state for each frame that was heard."""
    frames = hops(samples - samples.mean(dtype=np.float32)) * (_LEVEL / speech_level(samples))
    frames = frames.clip(-32000, 32000).astype(np.int16)
    every = np.full(len(frames) + 1, QUIET)  # a last partial frame may have been heard
    every[heard.frames] = states
    words = {(heard.frames[span.start], heard.frames[span.stop - 1] + 1): word for word, span in fillers}
    ends = max(heard.frames[0] - _KEPT_FRAMES, 0), heard.frames[-1] + _KEPT_FRAMES
    cuts = sorted({*ends, *itertools.chain(*words)})
    return [Stretch(frames[a:b], every[:-1][a:b], words.get((a, b))) for a, b in itertools.pairwise(cuts)]


def _joined(lesson: Lesson) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([each.samples for each in lesson]), np.concatenate([each.states for each in lesson])


def _clearness(speech: np.ndarray, noise: np.ndarray, snr_db: float) -> np.ndarray:
    def powers(samples: np.ndarray) -> np.ndarray:
        """With more weight on the high sounds, which are faint but tell words apart."""
        return frame_powers(samples - np.float32(0.7) * np.roll(samples, 1)) + 1e-3

    above = snr_db + 10 * np.log10(powers(speech) / powers(noise) * (noise.var() + 1e-3) / speech_level(speech) ** 2)
    smooth = np.convolve(above.clip(-15, 15), [0.25, 0.5, 0.25], "same")
    return np.interp(smooth, [_DROWNED_DB, _CLEAR_DB], [_LEAST_CLEARNESS, 1])


class Drills:
    def __init__(self, lessons: list[Lesson], backwards: float) -> None:
        self._lessons, self._backwards = lessons, backwards
        takes: dict[Word, list[Stretch]] = defaultdict(list)
        for stretch in itertools.chain(*lessons):
            if stretch.filler:
                takes[stretch.filler].append(stretch)
        self._columns: dict[int, list[list[Stretch]]] = defaultdict(list)
        for filler, each in takes.items():
            self._columns[filler.column].append(each)

    def _swapped(self, stretch: Stretch, random: Random) -> Stretch:
        if not stretch.filler or random.random() > _SWAPPED:
            return stretch
        fillers = self._columns[stretch.filler.column]
        takes = fillers[random.integers(len(fillers))]
        return takes[random.integers(len(takes))]

    def _splice(self, frames: np.ndarray, states: np.ndarray, random: Random) -> None:
        """Put in scraps of other sentences, so that a sound is known by itself and not by the word that it is in."""
        spoken = np.flatnonzero(states != QUIET)
        for at in random.choice(spoken, len(spoken) // _SPLICE_EVERY):
            other_frames, other_states = _joined(self._lessons[random.integers(len(self._lessons))])
            start = random.choice(np.flatnonzero(other_states != QUIET))
            length = min(random.integers(*_SPLICE_FRAMES), len(other_states) - start, len(states) - at)
            frames[at : at + length] = other_frames[start : start + length]
            states[at : at + length] = other_states[start : start + length]

    def drill(self, seed: int) -> Drill:
        random = np.random.default_rng(seed)
        stretches = [self._swapped(each, random) for each in self._lessons[seed % len(self._lessons)]]
        frames, states = _joined(stretches)
        if random.random() < _SPLICED:
            self._splice(frames, states, random)
        added = random.integers(*_ADDED_FRAMES, 2)
        samples = np.pad(frames, np.array([added, (0, 0)])).ravel()
        states = np.pad(states, added, constant_values=QUIET)
        clean = None
        # Speech played backwards stands for unknown words, which must not be drawn to the known ones.
        if random.random() < self._backwards:
            samples, states = samples[::-1], np.where(states == QUIET, QUIET, STRANGE)[::-1]
            clean = feature_frames((samples + random.normal(0, _HISS, len(samples))).astype(np.int16))
        speed, field = int(random.choice(_SPEEDS)), random.random() < _IN_THE_FIELD
        snr_db = random.uniform(5, 16) if field else random.uniform(20, 50)
        room, narrow = field or random.random() < 0.2, random.random() < 0.05
        speech = resped(samples, speed)
        noise = background(len(speech), random)
        features = feature_frames(degrade(speech, noise, snr_db, random, room=room, narrow=narrow))
        at = np.minimum(np.rint(np.arange(len(features)) * speed / 100).astype(int), len(states) - 1)
        clearness = _clearness(speech, noise, snr_db) * (states[at] != QUIET)
        return Drill(features, states[at], clearness, None if clean is None else clean[at])
