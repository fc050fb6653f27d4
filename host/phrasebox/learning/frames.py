"""The board's own front end, run over whole recordings."""

import numpy as np

from phrasebox.packing.frontend import frontend_tables
from phrasecore.features import HOP, WIDTH, Features
from phrasecore.kernels import Kernels


def feature_frames(samples: np.ndarray) -> np.ndarray:
    """int16 samples to int8 frames x WIDTH. A last partial frame is left out."""
    features = Features(memoryview(frontend_tables()), Kernels())
    hops = np.ascontiguousarray(samples[: len(samples) // HOP * HOP], "<i2").reshape(-1, HOP)
    frames = bytearray()
    for hop in hops:
        features.push(hop)
        frames += features.frame
    return np.frombuffer(frames, "<i2").reshape(-1, WIDTH).astype(np.int8)
