import numpy as np
import pytest

from handmade import unit
from phrasebox.learning.network import Network, quantised
from phrasecore.encoder import EXTRAS, Encoder
from phrasecore.features import WIDTH
from phrasecore.kernels import Kernels
from phrasecore.kernels.layers import UNIT

SHAPES = [(24, 3, 1), (16, 3, 2), (16, 2, 8), (12 + EXTRAS, 1, 1)]  # outputs, taps, dilation
REACH = sum((taps - 1) * dilation for _, taps, dilation in SHAPES)


def make_network(skip):
    random = np.random.default_rng(skip)
    layers, inputs = [], WIDTH
    for number, (outputs, taps, dilation) in enumerate(SHAPES, 1):
        columns = inputs * taps + (skip if number == len(SHAPES) else 0)
        weights = random.normal(0, 1.5 / columns**0.5, (outputs, columns))
        layers.append(quantised(weights, random.normal(0, 10, outputs), taps, dilation))
        inputs = outputs
    return Network(tuple(layers), 3, skip)


def make_encoder(network):
    return Encoder(memoryview(network.section()), Kernels())


def encoded(encoder, frames):
    encoder.reset()
    vectors = []
    for frame in frames:
        encoder.push(frame)
        vectors.append(np.frombuffer(encoder.vector, "<i2").copy())
    return np.array(vectors)


def in_floats(network, frames):
    """Whole recordings at once. The first frame stands for all before it."""
    values, skipped = frames, None
    for layer in network.layers:
        lags = layer.dilation * np.arange(layer.taps)[::-1]
        window = values[np.maximum(np.arange(len(frames))[:, None] - lags, 0)].reshape(len(frames), -1)
        if skipped is None:
            skipped = window[:, : network.skip]
        last = layer is network.layers[-1]
        window = np.c_[window, skipped] if last else window
        values = np.clip(np.c_[window, np.ones(len(frames))] @ layer.affine().T, -255 if last else 0, 255)
    return np.c_[unit(values[:, :-EXTRAS]) * UNIT, values[:, -EXTRAS:]]


def some_frames(seed):
    return np.random.default_rng(seed).integers(-127, 128, (70, WIDTH)).astype("<i2")


@pytest.mark.parametrize("skip", [0, WIDTH, 3 * WIDTH])
def test_streaming_in_integers_follows_the_network_in_floats(skip):
    network, frames = make_network(skip), some_frames(0)
    errors = np.abs(encoded(make_encoder(network), frames) - in_floats(network, frames))
    assert errors.max() < 4
    assert errors.mean() < 0.7


def test_a_frame_reaches_exactly_as_far_as_the_taps():
    encoder, frames = make_encoder(make_network(WIDTH)), some_frames(0)
    changed = frames.copy()
    changed[20] *= -1
    moved = np.flatnonzero((encoded(encoder, frames) != encoded(encoder, changed)).any(1))
    assert (moved[0], moved[-1]) == (20, 20 + REACH)


def test_reset_forgets_the_press_before():
    network = make_network(WIDTH)
    used = make_encoder(network)
    encoded(used, some_frames(1))
    assert np.array_equal(encoded(used, some_frames(2)), encoded(make_encoder(network), some_frames(2)))
