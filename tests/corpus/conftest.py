"""Phrases are tones here, so a test can tell by its pitch which one an importer picked."""

import wave

import numpy as np
import pytest


class Tones:
    @staticmethod
    def sound(hertz, seconds=0.5, rate=16000):
        return 0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)

    @classmethod
    def write(cls, path, *pitches, seconds=0.5, rate=16000):
        """Each pitch lasts `seconds`. 0 is a pause, with a room's faint hiss."""
        sound = np.concatenate([cls.sound(hertz, seconds, rate) for hertz in pitches])
        sound += np.random.default_rng(0).normal(0, 0.001, len(sound))
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes((sound * 32767).astype("<i2").tobytes())
        return path

    @staticmethod
    def pitch(samples):
        """To 50 Hz. None if no one tone holds nine tenths of the power, as when a cut is misplaced."""
        power = np.abs(np.fft.rfft(samples)) ** 2
        hertz = np.fft.rfftfreq(len(samples), 1 / 16000)
        peak = round(hertz[power.argmax()] / 50) * 50
        return peak if power[abs(hertz - peak) < 25].sum() > 0.9 * power.sum() else None

    @classmethod
    def pairs(cls, corpus):
        return [(cls.pitch(pair.source.samples), cls.pitch(pair.target.samples)) for pair in corpus.pairs]


@pytest.fixture
def tones():
    return Tones
