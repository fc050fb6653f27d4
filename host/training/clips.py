"""Folders of audio to clips of speech."""

from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from phrasebox.learning.frames import hops
from phrasecore.features import RATE

SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}
LONGEST_FRAMES = 590


def audio_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES and path.is_file())


def read(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return signal.resample_poly(samples.mean(1), RATE, rate)


def trimmed(samples: np.ndarray) -> np.ndarray:
    """The frames from just before the first loud one to just after the last, at a fixed peak."""
    frames = hops(samples)
    power = frames.var(1)
    if len(frames) < 8 or power.max() == 0:
        return np.zeros(0, np.int16)
    loud = np.flatnonzero(power > power.max() / 1000)
    kept = frames[max(loud[0] - 3, 0) : loud[-1] + 4][:LONGEST_FRAMES].ravel()
    return (kept * 20000 / np.abs(kept).max()).astype(np.int16)
