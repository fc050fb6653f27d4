"""The room, the INMP441 and the MAX98357A. Places in time are counted in samples."""

from typing import Literal

import numpy as np

from phrasecore.features import RATE

FULL_SCALE = 1 << 23
WARM_UP = 256 * RATE // 1000

_NOISE = FULL_SCALE * 10 ** (-87 / 20)
_OFFSET = FULL_SCALE // 100
_STEP, _STEP_SAMPLES = FULL_SCALE // 4, 400

Health = Literal["live", "zeros", "ones"]


class Track:
    """Sounds laid along time, with silence between them."""

    def __init__(self) -> None:
        self._sounds: list[tuple[int, np.ndarray]] = []

    @property
    def span(self) -> tuple[int, int]:
        first = min((start for start, _ in self._sounds), default=0)
        return first, max((start + len(sound) for start, sound in self._sounds), default=0)

    def add(self, start: int, sound: np.ndarray) -> None:
        self._sounds.append((start, sound))

    def take(self, first: int, end: int) -> np.ndarray:
        """The mix of a stretch. All that lies before its end is then forgotten."""
        mix = np.zeros(max(end - first, 0))
        for start, sound in self._sounds:
            low, high = max(start, first), min(start + len(sound), end)
            if low < high:
                mix[low - first : high - first] += sound[low - start : high - start]
        self._sounds = [
            (max(start, end), sound[max(end - start, 0) :]) for start, sound in self._sounds if start + len(sound) > end
        ]
        return mix

    def cut(self, end: int) -> None:
        """Forget all that lies after `end`."""
        self._sounds = [(start, sound[: end - start]) for start, sound in self._sounds if start < end]


def as_spoken(speech: np.ndarray, peak_dbfs: float = -30) -> np.ndarray:
    """At the level that reaches the microphone from a hand's length away, which is about -45 dBFS on average."""
    loudest = max(np.abs(speech.astype(float)).max(initial=0), 1e-9)
    return speech * (FULL_SCALE * 10 ** (peak_dbfs / 20) / loudest)


class Inmp441:
    def __init__(self) -> None:
        self.health: Health = "live"
        self._random = np.random.default_rng(0)

    def words(self, sound: np.ndarray, age: int) -> np.ndarray:
        """What it sends for `sound`, starting `age` samples after its clock did. The low byte is not driven."""
        if self.health != "live":
            return np.full(len(sound), 0 if self.health == "zeros" else -1, "<i4")
        awake = np.arange(len(sound)) + (age - WARM_UP)
        step = _STEP * np.exp(-np.clip(awake / _STEP_SAMPLES, 0, 50))
        values = np.clip(
            sound + step + _OFFSET + self._random.normal(0, _NOISE, len(sound)), -FULL_SCALE, FULL_SCALE - 1
        )
        return np.where(awake < 0, 0, values.astype(np.int32) << 8 | 0xA5).astype("<i4")
