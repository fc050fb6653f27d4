"""Degraded copies of the clips as the board's front end sees them, frame for frame beside the teacher's."""

from dataclasses import dataclass

import numpy as np

from phrasebox.learning.degrade import Random, babble, degrade, excerpt, machinery, resped, speech_level
from phrasebox.learning.frames import feature_frames
from phrasecore.features import BANDS, HOP
from training.teacher import Clip

NO_SPEECH = -1


@dataclass
class Lessons:
    frames: np.ndarray  # int8, what the student is given
    clean: np.ndarray  # int8, the same frames before degrading
    answers: np.ndarray  # rows of all the clips' `heard`, end to end, or NO_SPEECH


def _spoken(samples: np.ndarray) -> np.ndarray:
    """Frames of speech, with the short gaps inside it."""
    power = samples.reshape(-1, HOP).var(1)
    loud = power > np.clip(np.quantile(power, 0.03) * 4, power.max() / 3000, power.max() / 300)
    recent = np.convolve(loud, np.ones(4))
    return (recent[: len(loud)] > 0) & (recent[3:] > 0)


def _mishap(samples: np.ndarray, lead: int, random: Random) -> np.ndarray:
    """Sometimes adds a click, or the zeros and the step of a microphone that is starting."""
    spoilt = samples.astype(np.float32)
    if random.random() < 0.08:
        start = random.integers(len(spoilt) - 160)
        spoilt[start : start + random.integers(8, 160)] += random.uniform(-32767, 32767)
    if lead > 4 * HOP and random.random() < 0.08:
        start = random.integers(lead - 2 * HOP)
        spoilt[:start] = 0
        spoilt[start:] += random.uniform(-9000, 9000) * np.exp(
            -np.arange(len(spoilt) - start) / random.uniform(200, 3000)
        )
    if random.random() < 0.1:
        spoilt[-random.integers(1, 5 * HOP) :] = 0
    return np.clip(spoilt, -32768, 32767).astype(np.int16)


def _rustle(length: int, lead: int, noises: list[np.ndarray], random: Random) -> np.ndarray:
    """Faint noise that starts after the button is pressed, so that not every onset is taken for speech."""
    noise = (
        machinery(length, random)
        if random.random() < 0.5
        else excerpt(noises[random.integers(len(noises))], length, random)
    )
    noise[: random.integers(lead + 1)] = 0
    noise[length - random.integers(4 * HOP) :] = 0
    return noise / (noise.std() + 1e-9) * 10 ** (-random.uniform(18, 45) / 20)


def degraded_copy(clips: list[Clip], noises: list[np.ndarray], random: Random) -> Lessons:
    voices = [clip.samples for clip in clips]
    firsts = np.cumsum([0, *(len(clip.heard) for clip in clips)])
    parts = []
    for number in random.permutation(len(clips)):
        clip = clips[number]
        percent = int(random.choice([80, 85, 90, 95, 100, 100, 105, 110, 115, 120, 125]))
        lead, trail = int(random.integers(0, 30)), int(random.integers(4, 20))
        speech = np.pad(resped(clip.samples, percent), (lead * HOP, trail * HOP))
        clean = feature_frames(np.clip(speech, -32768, 32767))[:, : BANDS + 2]
        if random.random() < 0.35:
            speech += _rustle(len(speech), lead * HOP, noises, random) * speech_level(speech)
        kind, length = random.random(), len(speech)
        if kind < 0.4:
            noise = excerpt(noises[random.integers(len(noises))], length, random)
        else:
            noise = babble(voices, length, random) if kind < 0.65 else machinery(length, random)
        snr = random.uniform(4, 20) if random.random() < 0.65 else random.uniform(20, 60)
        frames = feature_frames(
            _mishap(
                degrade(speech, noise, snr, random, room=random.random() < 0.6, narrow=random.random() < 0.1),
                lead * HOP,
                random,
            )
        )
        source = np.rint((np.arange(len(frames)) - lead) * percent / 100).astype(int)
        inside = np.clip(source, 0, len(clip.heard) - 1)
        answers = np.where((source == inside) & _spoken(clip.samples)[inside], firsts[number] + inside, NO_SPEECH)
        parts.append((frames, clean, answers.astype(np.int32)))
    return Lessons(*map(np.concatenate, zip(*parts, strict=True)))
