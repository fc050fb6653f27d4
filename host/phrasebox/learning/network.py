"""The encoder as learning holds it: int8 layers, run over whole recordings by the board's own code."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phrasecore import encoder
from phrasecore.kernels import Kernels

SHIPPED = Path(__file__).parents[1] / "encoders"


@dataclass(frozen=True)
class Layer:
    weights: np.ndarray  # int8, outputs x (taps x inputs), oldest tap first
    scales: np.ndarray  # uint16, outputs x 2, as `rescale` reads them
    taps: int
    dilation: int

    def affine(self) -> np.ndarray:
        """The weights as real numbers, with the biases as a last column."""
        steps = (self.scales[:, 0] & 127) / 2.0 ** (self.scales[:, 0] >> 8) / 16
        return np.c_[self.weights * steps[:, None], (self.scales[:, 1].astype(np.int16) - _ROUNDING) / 16]


_ROUNDING = 8  # half of the last shift


def quantised(weights: np.ndarray, biases: np.ndarray, taps: int = 1, dilation: int = 1) -> Layer:
    """The layer nearest to `weights @ inputs + biases`, where inputs and outputs are both integers."""
    step_16ths = np.maximum(np.abs(weights).max(1) / 127 * 16, 1e-6)
    shifts = np.clip(np.floor(np.log2(127 / step_16ths)), 0, 30).astype(int)
    multipliers = np.clip(np.ceil(step_16ths * 2.0**shifts), 1, 127).astype(int)
    steps = multipliers / 2.0**shifts / 16
    offsets = np.clip(np.rint(biases * 16) + _ROUNDING, -32768, 32767).astype(np.int16).view(np.uint16)
    integers = np.clip(np.rint(weights / steps[:, None]), -127, 127).astype(np.int8)
    return Layer(integers, np.c_[shifts << 8 | multipliers, offsets].astype("<u2"), taps, dilation)


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]
    delay: int  # frames by which the output lags
    skip: int  # columns of the first layer that the last one also reads

    def section(self) -> bytes:
        head = struct.pack(encoder.HEAD, len(self.layers), self.delay, self.skip)
        for layer in self.layers:
            outputs, columns = layer.weights.shape
            columns -= self.skip if layer is self.layers[-1] else 0
            head += struct.pack(encoder.LAYER, columns // layer.taps, outputs, layer.taps, layer.dilation)
        return head + b"".join(layer.weights.tobytes() + layer.scales.tobytes() for layer in self.layers)

    def last_inputs(self, frames: np.ndarray) -> np.ndarray:
        """What the last layer reads for each frame of features, with the lag taken out: int16, frames x columns."""
        running = encoder.Encoder(memoryview(self.section()), Kernels())
        last = running.layers.pop()
        hidden, skipped = running.layers[-1].output, running.layers[0].window[: 2 * self.skip]
        running.width = 0  # leaves the hidden layer as it is
        inputs = bytearray()
        for frame in np.pad(frames, ((0, self.delay), (0, 0)), "edge").astype("<i2"):
            running.push(frame)
            inputs += hidden
            inputs += skipped
        return np.frombuffer(inputs, "<i2").reshape(-1, last.columns)[self.delay :]


def read_network(section: bytes) -> Network:
    running = encoder.Encoder(memoryview(section), Kernels())
    layers = tuple(
        Layer(
            np.frombuffer(layer.weights, np.int8).reshape(layer.rows, -1),
            np.frombuffer(layer.scales, "<u2").reshape(-1, 2),
            layer.taps,
            layer.dilation,
        )
        for layer in running.layers
    )
    return Network(layers, running.delay, struct.unpack_from(encoder.HEAD, section)[2])


def shipped_network(size: str = "large") -> Network:
    """Its last layer is wider than a dictionary's, and `learn` fits it to the user's speech."""
    return read_network((SHIPPED / f"{size}.bin").read_bytes())
