"""The encoder as learning holds it: int8 layers, and the board's own code run over whole recordings."""

import struct
from dataclasses import dataclass

import numpy as np

from phrasecore import encoder
from phrasecore.kernels import Kernels


@dataclass(frozen=True)
class Layer:
    weights: np.ndarray  # int8, outputs x (taps x inputs), oldest tap first
    scales: np.ndarray  # uint16, outputs x 2, as `rescale` reads them
    taps: int
    dilation: int


def quantised(weights: np.ndarray, biases: np.ndarray, taps: int = 1, dilation: int = 1) -> Layer:
    """The layer nearest to `weights @ inputs + biases`, where inputs and outputs are both integers."""
    step_16ths = np.maximum(np.abs(weights).max(1) / 127 * 16, 1e-6)
    shifts = np.clip(np.floor(np.log2(127 / step_16ths)), 0, 30).astype(int)
    multipliers = np.clip(np.ceil(step_16ths * 2.0**shifts), 1, 127).astype(int)
    steps = multipliers / 2.0**shifts / 16
    rounding = 8  # half of the last shift
    offsets = np.clip(np.rint(biases * 16) + rounding, -32768, 32767).astype(np.int16).view(np.uint16)
    integers = np.clip(np.rint(weights / steps[:, None]), -127, 127).astype(np.int8)
    return Layer(integers, np.c_[shifts << 8 | multipliers, offsets].astype("<u2"), taps, dilation)


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]
    delay: int  # frames by which the output lags

    def section(self) -> bytes:
        head = struct.pack(encoder.HEAD, len(self.layers), self.delay)
        for layer in self.layers:
            outputs, columns = layer.weights.shape
            head += struct.pack(encoder.LAYER, columns // layer.taps, outputs, layer.taps, layer.dilation)
        return head + b"".join(layer.weights.tobytes() + layer.scales.tobytes() for layer in self.layers)

    def run(self, frames: np.ndarray, layer: int = -1) -> np.ndarray:
        """One layer's int16 output for each frame of features, lagging by `delay`."""
        running = encoder.Encoder(memoryview(self.section()), Kernels())
        output = running.layers[layer].output
        outputs = bytearray()
        for frame in frames.astype("<i2"):
            running.push(frame)
            outputs += output
        return np.frombuffer(outputs, "<i2").reshape(len(frames), len(output) // 2)
