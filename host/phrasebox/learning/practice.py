"""Training the whole encoder, and the chains with it, on the user's own sentences."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from phrasebox.learning.chains import unit
from phrasebox.learning.contrast import Contrast
from phrasebox.learning.drills import QUIET, Lesson, drill
from phrasebox.learning.network import Network
from phrasebox.learning.plastic import PlasticNetwork
from phrasebox.parallel import spread
from phrasecore.encoder import EXTRAS

_COPIES, _MOST_FRAMES = 12, 600_000
_PASSES = 4
_TYPICAL = 40  # drills that show how large each layer's inputs are
_RUNS, _RUN_FRAMES = 8, 128  # in a step
_RATE, _WARMING = 0.02, 10
_HOLD = 0.7  # of a strange frame to the vector that it had
_LENGTH, _STEADYING = 200, 0.3  # of a vector, and how firmly it and the sign of speech are held


def practise(network: Network, lessons: list[Lesson], contrast: Contrast, voices: Sequence[np.ndarray]) -> Network:
    """Changes the states of `contrast` to go with the network that it returns."""
    random = np.random.default_rng(0)
    count = min(_COPIES * len(lessons), int(_MOST_FRAMES / np.mean([len(each.frames) for each in lessons])))
    drills = list(spread(lambda seed: drill(lessons[seed % len(lessons)], voices, seed), range(count)))
    plastic = PlasticNetwork(network, np.concatenate([each.features for each in drills[:_TYPICAL]])[None])
    features = np.concatenate([each.features for each in drills])
    labels = np.concatenate([each.states for each in drills])
    held = np.zeros((len(labels), plastic.width - EXTRAS), np.float16)
    for (_, _, clean), end in zip(drills, np.cumsum([len(each.states) for each in drills]), strict=True):
        if clean is not None:
            held[end - len(clean) : end] = unit(plastic.outputs(clean)[:, :-EXTRAS])
    uses = np.bincount(labels[labels >= 0], minlength=len(contrast.states))
    weights = np.sqrt(np.median(uses) / np.maximum(uses, 1)).clip(0.1, 1.5)  # rare words must be told apart too
    weights /= weights @ uses / uses.sum()
    steps = int(_PASSES * len(features) / (_RUNS * _RUN_FRAMES))
    run = np.arange(_RUN_FRAMES + plastic.context)
    for step in range(steps):
        given = random.integers(len(features) - len(run), size=(_RUNS, 1)) + run
        frames = (given[:, plastic.context :] - network.delay).ravel()
        outputs, said = plastic(features[given]).reshape(len(frames), -1), labels[frames]
        lengths = np.linalg.norm(outputs[:, :-EXTRAS], axis=1, keepdims=True) + 1e-3
        vectors, known = outputs[:, :-EXTRAS] / lengths, said >= 0
        turn = -_HOLD * held[frames].astype(np.float32)
        turn[known] = contrast.of_frames(vectors[known], said[known], random) * weights[said[known], None]
        turn[known] += contrast.of_words(vectors[known], said[known])
        slope = np.zeros_like(outputs)
        slope[:, :-EXTRAS] = (turn - vectors * (turn * vectors).sum(1, keepdims=True)) / lengths
        slope[:, :-EXTRAS] += _STEADYING * (said != QUIET)[:, None] * vectors * (lengths - _LENGTH) / _LENGTH**2
        slope[:, -EXTRAS] = _STEADYING * (special.expit((outputs[:, -EXTRAS] - 128) / 40) - (said != QUIET)) / 40
        plastic.descend(slope.reshape(_RUNS, _RUN_FRAMES, -1), _RATE * min((step + 1) / _WARMING, 1 - step / steps))
    return plastic.network()
