"""Rules built by hand, for tests that have no need to learn them."""

import io

import numpy as np
from scipy import signal

from phrasebox.corpus.pair import Recording
from phrasebox.learning.network import Network, quantised
from phrasebox.learning.rules import Filler, Piece, Rules, Sound
from phrasecore.dictionary import Dictionary
from phrasecore.encoder import EXTRAS
from phrasecore.features import RATE, WIDTH
from phrasecore.kernels import Kernels
from phrasecore.voice import Voice

DIMENSIONS = 32
DELAY = 2


def tiny_network():
    random = np.random.default_rng(0)
    first = quantised(random.normal(0, 0.2, (8, 2 * WIDTH)), np.zeros(8), taps=2)
    last = quantised(random.normal(0, 0.2, (DIMENSIONS + EXTRAS, 12)), np.zeros(DIMENSIONS + EXTRAS))
    return Network((first, last), DELAY, 4)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def filler(random, states=4, chains=1):
    return Filler([Sound(unit(random.normal(size=(states, DIMENSIONS))), np.ones(states, bool)) for _ in range(chains)])


def whole(samples, name="target.wav"):
    return Piece(Recording(name, np.rint(samples).astype(np.int16)), 0, len(samples))


def tone(hertz, seconds, amplitude=8000):
    """It starts on a crest, where a cut would click most."""
    return amplitude * np.cos(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def hum(seconds, seed=0):
    """Noise below 1 kHz, which every rate keeps."""
    noise = np.random.default_rng(seed).normal(0, 8000, round(seconds * RATE))
    return signal.sosfilt(signal.butter(6, 1000, fs=RATE, output="sos"), noise)


def phrase_rules(pieces, states=4):
    random = np.random.default_rng(0)
    return Rules(tiny_network(), [(filler(random, states), piece) for piece in pieces], [])


def opened(data):
    return Dictionary(io.BytesIO(data))


def played(data, pieces, block=1024):
    voice = Voice(opened(data), Kernels())
    voice.start(pieces)
    buffer, speech = bytearray(2 * block), bytearray()
    while count := voice.fill(buffer):
        speech += buffer[: 2 * count]
    return np.frombuffer(speech, "<i2").astype(float)
