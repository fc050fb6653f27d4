"""What the encoder practises on: the user's sentences, heard in many rooms and noises."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasebox.learning.frames import feature_frames
from phrasebox.learning.hearing import LEAD_FRAMES, Condition, as_pressed, in_the_field
from phrasecore.features import HOP

UNLABELLED, QUIET, STRANGE = -1, -2, -3  # frames that have no state
_SPEEDS = (90, 95, 100, 100, 105, 110)
_BACKWARDS, _IN_THE_FIELD = 0.15, 0.65  # of the drills


class Lesson(NamedTuple):
    samples: np.ndarray
    frames: np.ndarray  # those of speech
    states: np.ndarray  # of each, or UNLABELLED


class Drill(NamedTuple):
    features: np.ndarray
    states: np.ndarray
    clean: np.ndarray | None  # the features without noise, if it is strange


def drill(lesson: Lesson, voices: Sequence[np.ndarray], seed: int) -> Drill:
    """`voices` make the babble."""
    random = np.random.default_rng(seed)
    samples = as_pressed(lesson.samples, random)
    states = np.full(len(samples) // HOP, QUIET)
    states[lesson.frames + LEAD_FRAMES] = lesson.states
    # Speech played backwards stands for unknown words, which must not be drawn to the known ones.
    if strange := random.random() < _BACKWARDS:
        samples, states = samples[: len(states) * HOP][::-1], np.where(states == QUIET, QUIET, STRANGE)[::-1]
    speed, field = int(random.choice(_SPEEDS)), random.random() < _IN_THE_FIELD
    snr_db = random.uniform(6, 18) if field else random.uniform(20, 50)
    condition = Condition(speed, snr_db, room=field or random.random() < 0.2, narrow=random.random() < 0.05)
    features = feature_frames(in_the_field(samples, condition, voices, random))
    at = np.minimum(np.rint(np.arange(len(features)) * speed / 100).astype(int), len(states) - 1)
    return Drill(features, states[at], feature_frames(samples)[at] if strange else None)
