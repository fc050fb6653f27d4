"""Training the whole encoder, and the chains with it, on the user's own sentences."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import special

from phrasebox.learning.chains import unit
from phrasebox.learning.contrast import Contrast
from phrasebox.learning.drills import QUIET, Drills, Lesson, Regimen
from phrasebox.learning.network import Network
from phrasebox.learning.plastic import PlasticNetwork
from phrasebox.parallel import spread
from phrasecore.encoder import EXTRAS

THOROUGH = Regimen(copies=40, frames=1_200_000, backwards=0.1, rate=0.02)
# A few takes of each word are soon learnt by heart, and unknown words then pass for them.
GENTLE = Regimen(copies=12, frames=400_000, backwards=0.35, rate=0.005)
_PASSES = 4
_TYPICAL = 40  # drills that show how large each layer's inputs are
_RUNS, _RUN_FRAMES = 8, 128  # in a step
_WARMING = 10  # steps
_HOLD = 0.7  # of a strange frame to the vector that it had
_LENGTH, _STEADYING = 200, 0.3  # of a vector, and how firmly it is held
_CLEARNESS_WEIGHT, _CLEARNESS_SCALE = 1.5, 40
_LEAST_WORTH = 0.1


def _chance(sign: np.ndarray) -> np.ndarray:
    return special.expit((sign - 128) / _CLEARNESS_SCALE)


def practise(network: Network, lessons: list[Lesson], contrast: Contrast, regimen: Regimen) -> Network:
    """Changes the states of `contrast` to go with the network that it returns."""
    random = np.random.default_rng(0)
    copies = min(regimen.copies, regimen.frames / sum(len(each.states) for lesson in lessons for each in lesson))
    drills = list(spread(Drills(lessons, regimen.backwards).drill, range(int(copies * len(lessons)))))
    plastic = PlasticNetwork(network, np.concatenate([each.features for each in drills[:_TYPICAL]])[None])
    features = np.concatenate([each.features for each in drills])
    labels = np.concatenate([each.states for each in drills])
    # The decoder weighs a frame by its sign of speech, so that sign learns to fall where noise drowns the speech.
    clearness = np.concatenate([each.clearness for each in drills])
    wanted = np.where(clearness % 1, _chance(255 * clearness), clearness)
    held = np.zeros((len(labels), plastic.width - EXTRAS), np.float16)
    for (*_, clean), end in zip(drills, np.cumsum([len(each.states) for each in drills]), strict=True):
        if clean is not None:
            held[end - len(clean) : end] = unit(plastic.outputs(clean)[:, :-EXTRAS])
    uses = np.bincount(labels[labels >= 0], minlength=len(contrast.states))
    weights = np.sqrt(np.median(uses) / np.maximum(uses, 1)).clip(0.1, 1.5)  # rare words must be told apart too
    weights /= weights @ uses / uses.sum()
    steps = int(_PASSES * len(features) / (_RUNS * _RUN_FRAMES))
    run = np.arange(_RUN_FRAMES + plastic.context)
    with ThreadPoolExecutor(1) as helper:
        for step in range(steps):
            given = random.integers(len(features) - len(run), size=(_RUNS, 1)) + run
            frames = (given[:, plastic.context :] - network.delay).ravel()
            outputs, said = plastic(features[given]).reshape(len(frames), -1), labels[frames]
            lengths = np.linalg.norm(outputs[:, :-EXTRAS], axis=1, keepdims=True) + 1e-3
            vectors, known = outputs[:, :-EXTRAS] / lengths, said >= 0
            turn = -_HOLD * held[frames].astype(np.float32)
            turn[known] = contrast.of_frames(vectors[known], said[known], random) * weights[said[known], None]
            worth = (outputs[known, -EXTRAS, None] / 255).clip(_LEAST_WORTH, 1)
            turn[known] += contrast.of_words(vectors[known] * worth, said[known])
            turn[known] *= worth
            slope = np.zeros_like(outputs)
            slope[:, :-EXTRAS] = (turn - vectors * (turn * vectors).sum(1, keepdims=True)) / lengths
            slope[:, :-EXTRAS] += _STEADYING * (said != QUIET)[:, None] * vectors * (lengths - _LENGTH) / _LENGTH**2
            slope[:, -EXTRAS] = _CLEARNESS_WEIGHT * (_chance(outputs[:, -EXTRAS]) - wanted[frames]) / _CLEARNESS_SCALE
            rate = regimen.rate * min((step + 1) / _WARMING, 1 - step / steps)
            plastic.descend(slope.reshape(_RUNS, _RUN_FRAMES, -1), rate, helper)
    return plastic.network()
