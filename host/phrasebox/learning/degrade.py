"""What rooms, microphones and noise do to a recording on its way to the device."""

from collections.abc import Sequence

import numpy as np
from scipy import fft, signal

from phrasebox.learning.frames import hops
from phrasecore.features import RATE

Random = np.random.Generator
_STEP = 16  # bins that share a gain


def frame_powers(samples: np.ndarray) -> np.ndarray:
    return hops(samples).var(1, dtype=np.float32)


def speech_level(samples: np.ndarray) -> float:
    power = frame_powers(samples)
    return float(np.sqrt(power[power >= power.max() / 100].mean()))


def excerpt(sound: np.ndarray, length: int, random: Random) -> np.ndarray:
    return np.resize(np.roll(sound, -random.integers(len(sound))), length).astype(np.float32)


def babble(voices: Sequence[np.ndarray], length: int, random: Random) -> np.ndarray:
    """Several people at once, backwards so that nobody says a real word."""
    talkers = [
        excerpt(voices[k][::-1], length, random) for k in random.integers(len(voices), size=random.integers(4, 9))
    ]
    return np.sum([talker / (talker.std() + 1e-3) for talker in talkers], axis=0)


def _colour(bins: int, decibels: float, random: Random) -> np.ndarray:
    """A smooth random frequency response."""
    knots = random.normal(0, decibels, 7) + random.normal(0, decibels) * np.linspace(-1, 1, 7)
    coarse = 10 ** (np.interp(np.linspace(0, 1, -(-bins // _STEP)) ** 0.5, np.linspace(0, 1, 7), knots) / 20)
    return coarse.astype(np.float32).repeat(_STEP)[:bins]


def machinery(length: int, random: Random) -> np.ndarray:
    """Coloured noise, which may throb, hum or clatter."""
    size = fft.next_fast_len(length, real=True)
    spectrum = fft.rfft(random.standard_normal(size, np.float32))
    tilt = np.linspace(0.01, 1, len(spectrum), dtype=np.float32) ** -random.uniform(0, 1)
    noise = fft.irfft(spectrum * tilt * _colour(len(spectrum), 6, random), size)[:length]
    noise /= noise.std()
    time = np.arange(length, dtype=np.float32) / RATE
    if random.random() < 0.4:
        noise *= 1 + random.uniform(0.2, 0.7) * np.sin(random.uniform(3, 40) * time + random.uniform(0, 6))
    if random.random() < 0.3:
        noise += random.uniform(0.3, 1.5) * np.sin(2 * np.pi * random.uniform(50, 900) * time)
    for start in random.integers(length, size=random.poisson(3 * length / RATE) * (random.random() < 0.4)):
        after = time[: min(length - start, 3200)]
        ring = np.sin(2 * np.pi * random.uniform(400, 7000, (3, 1)) * after).sum(0) + random.standard_normal(len(after))
        noise[start : start + len(after)] += random.uniform(1, 8) * ring * np.exp(-after / random.uniform(0.003, 0.05))
    return noise


def _room(random: Random) -> np.ndarray:
    time = np.arange(RATE * 2 // 5) / RATE
    echoes = random.standard_normal(len(time)) * 10 ** (-3 * time / random.uniform(0.12, 0.6))
    echoes[: random.integers(16, 160)] = 0
    echoes *= 10 ** (-random.uniform(3, 20) / 20) / np.linalg.norm(echoes)
    echoes[0] = 1
    return echoes.astype(np.float32)


def degrade(
    samples: np.ndarray, noise: np.ndarray, snr_db: float, random: Random, *, room: bool, narrow: bool
) -> np.ndarray:
    """The samples through a random microphone, with `noise` of the same length added. Timing is kept."""
    echoes = _room(random) if room else np.ones(1, np.float32)
    size = fft.next_fast_len(len(samples) + len(echoes), real=True)
    spectrum = fft.rfft(samples.astype(np.float32), size) * fft.rfft(echoes, size)
    hertz = np.linspace(1, RATE / 2, len(spectrum), dtype=np.float32)
    spectrum *= _colour(len(spectrum), 2.5, random) / np.sqrt(1 + np.square(np.square(random.uniform(30, 280) / hertz)))
    if narrow:  # a telephone, or a recorder at 8 kHz
        spectrum /= np.sqrt((1 + (hertz / random.uniform(3300, 4200)) ** 32) * (1 + (300 / hertz) ** 8))
    speech = fft.irfft(spectrum, size)[: len(samples)]
    mixed = speech + noise * (speech_level(speech) / (noise.std() + 1e-9) * 10 ** (-snr_db / 20))
    return np.rint(mixed * (32767 * 10 ** (random.uniform(-40, -2) / 20) / (np.abs(mixed).max() + 1e-9))).astype(
        np.int16
    )


def resped(samples: np.ndarray, percent: int) -> np.ndarray:
    """Played at this per cent of its speed, which moves the pitch and the formants too."""
    return signal.resample_poly(samples.astype(np.float32), 100, percent)
