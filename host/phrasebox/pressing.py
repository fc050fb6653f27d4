"""A whole recording through the board's translator, for callers that look inside it afterwards."""

import numpy as np

from phrasebox.learning.frames import hops
from phrasecore.translator import Translator


def press(translator: Translator, samples: np.ndarray) -> str:
    """Hold the button for these int16 samples, and return the status. A last partial frame is not heard."""
    translator.start()
    for hop in hops(samples):
        translator.push(hop)
    return translator.finish()
