"""Log-mel frames to short vectors, by a causal int8 time-delay network."""

import struct
from array import array

from micropython import const

from phrasecore.dictionary import TUNING, Dictionary
from phrasecore.kernels import Kernels
from phrasecore.kernels.layers import FRAME

HEAD = "<HHI"  # layers, frames by which the output lags, columns of the first layer that the last one also reads
HEAD_BYTES = const(8)
LAYER = "<HHHH"  # inputs, outputs, taps, dilation
LAYER_BYTES = const(8)
EXTRAS = const(4)  # the last layer's outputs after the vector: how much this is speech, and three spare


class Layer:
    def __init__(self, section: memoryview, shape: tuple[int, ...], at: int, skip: int, least: int) -> None:
        inputs, self.rows, self.taps, self.dilation = shape
        self.columns = inputs * self.taps + skip
        self.shape = self.rows << 16 | self.columns
        mask = 0
        while mask < (self.taps - 1) * self.dilation:
            mask = 2 * mask + 1
        self.plan = array("I", (0, inputs // 2, self.taps, self.dilation, mask, self.rows, -least))
        self.end = at + self.rows * (self.columns + 4)
        self.weights = section[at : at + self.rows * self.columns]
        self.scales = section[at + self.rows * self.columns : self.end]
        self.history = bytearray(2 * inputs * (mask + 1))
        self.window = memoryview(bytearray(2 * self.columns))
        self.output = bytearray(2 * self.rows)


class Encoder:
    def __init__(self, section: memoryview, kernels: Kernels) -> None:
        self._kernels = kernels
        self._section = section
        self._tuned_at = 0  # the offset of the tuning that it holds
        count, self.delay, skip = struct.unpack_from(HEAD, section)
        self.layers = []
        at = HEAD_BYTES + count * LAYER_BYTES
        for number in range(count):
            shape = struct.unpack_from(LAYER, section, HEAD_BYTES + number * LAYER_BYTES)
            layer = Layer(section, shape, at, skip, -255) if number == count - 1 else Layer(section, shape, at, 0, 0)
            kernels.arrange(layer.weights, layer.shape)
            self.layers.append(layer)
            at = layer.end
        # The last layer's window runs on into the first's, so it sees the oldest features with no copy.
        first, last = self.layers[0], self.layers[-1]
        last.window = memoryview(bytearray(2 * (last.columns - skip + first.columns)))
        first.window = last.window[2 * (last.columns - skip) :]
        self._sums = bytearray(4 * max(layer.rows for layer in self.layers))
        self.vector = last.output  # int16: `width` entries of length UNIT, then EXTRAS
        self.width = last.rows - EXTRAS

    def tune(self, book: Dictionary) -> None:
        """Read a direction's own end of the encoder, if it has one."""
        offset, size = book.sections.get(TUNING, (0, 0))
        if not size or offset == self._tuned_at:
            return
        self._tuned_at = 0
        changed = [layer for layer in self.layers if layer.end > len(self._section) - size]
        for layer in changed:
            self._kernels.restore(layer.weights, layer.shape)
        book.read_into(offset, self._section[-size:])
        for layer in changed:
            self._kernels.arrange(layer.weights, layer.shape)
        self._tuned_at = offset

    def reset(self) -> None:
        for layer in self.layers:
            layer.plan[FRAME] = 0

    def push(self, frame: bytearray) -> None:
        """Take a frame of features and update `vector`."""
        kernels = self._kernels
        for layer in self.layers:
            kernels.stack(frame, layer.history, layer.window, layer.plan)
            kernels.matmul(layer.weights, layer.window, self._sums, layer.shape)
            frame = layer.output
            kernels.rescale(self._sums, layer.scales, frame, layer.plan)
        kernels.normalise(frame, self.width)
