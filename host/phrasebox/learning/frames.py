"""The board's own front end, run over whole recordings."""

import numpy as np

from phrasebox.packing.frontend import frontend_tables
from phrasebox.viper import compiled_kernels
from phrasecore.features import HOP, WIDTH, Features


def hops(samples: np.ndarray) -> np.ndarray:
    """Frames x HOP. A last partial frame is left out."""
    return samples[: len(samples) // HOP * HOP].reshape(-1, HOP)


def feature_frames(samples: np.ndarray) -> np.ndarray:
    """int16 samples to int8 frames x WIDTH."""
    features = Features(memoryview(frontend_tables()), compiled_kernels())
    frames = bytearray()
    for hop in np.ascontiguousarray(hops(samples), "<i2"):
        features.push(hop)
        frames += features.frame
    return np.frombuffer(frames, "<i2").reshape(-1, WIDTH).astype(np.int8)
