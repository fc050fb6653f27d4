"""An encoder in floating point, so that `learn` can go on training it with nothing but numpy."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from phrasebox.learning.network import Network, quantised

_MOMENTUM, _STEADYING = 0.9, 0.99


class PlasticNetwork:
    """Takes runs x frames x features. Its output lacks the first `context` frames of each run."""

    def __init__(self, network: Network, typical: np.ndarray) -> None:
        self._network = network
        self.width = len(network.layers[-1].weights)
        self.context = sum((layer.taps - 1) * layer.dilation for layer in network.layers)
        self._weights = [layer.affine()[:, :-1].T.astype(np.float32) for layer in network.layers]
        self._biases = [layer.affine()[:, -1].astype(np.float32) for layer in network.layers]
        self._centres = [np.zeros(len(weights), np.float32) for weights in self._weights]
        self(typical)
        # Inputs are centred and steps are scaled, since the integers come in very different sizes.
        self._centres = [window.mean(0) for window in self._windows]
        self._biases = [b + c @ w for b, c, w in zip(self._biases, self._centres, self._weights, strict=True)]
        spreads = [(window @ w).std(0) for window, w in zip(self._windows, self._weights, strict=True)]
        self._steps = [
            np.outer(1 / (window.std(0) + 8) / window.shape[1] ** 0.5, spread)
            for window, spread in zip(self._windows, spreads, strict=True)
        ] + [spread / 8 for spread in spreads]
        self._means = [np.zeros_like(step) for step in self._steps]
        self._squares = [np.zeros_like(step) for step in self._steps]
        self._updates = 0

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        self._windows: list[np.ndarray] = []
        self._outputs: list[np.ndarray] = []
        signal = skipped = frames.astype(np.float32)
        for number, layer in enumerate(self._network.layers):
            length = signal.shape[1] - (layer.taps - 1) * layer.dilation
            taps = [signal[:, tap * layer.dilation :][:, :length] for tap in range(layer.taps)]
            last = layer is self._network.layers[-1]
            if last:
                taps.append(skipped[:, -length:])
            window = np.concatenate(taps, -1)
            if number == 0:
                skipped = window[..., : self._network.skip].copy()
            window = window.reshape(-1, window.shape[-1])
            window -= self._centres[number]
            signal = (window @ self._weights[number]).reshape(len(frames), length, -1)
            signal += self._biases[number]
            if not last:
                np.clip(signal, 0, 255, out=signal)
            self._windows.append(window)
            self._outputs.append(signal)
        return signal

    def outputs(self, frames: np.ndarray) -> np.ndarray:
        """For each frame of one recording, with the lag taken out."""
        delay = self._network.delay
        return np.asarray(self(np.pad(frames, ((self.context - delay, delay), (0, 0)), "edge")[None])[0])

    def descend(self, slope: np.ndarray, rate: float, helper: Executor) -> None:
        """One step of Adam, given how the loss rises with each output of the last call.

        The helper changes each layer while the slope goes on to those below it.
        """
        self._updates += 1
        rate *= (1 - _STEADYING**self._updates) ** 0.5 / (1 - _MOMENTUM**self._updates)
        changes = []
        for number, layer in reversed(list(enumerate(self._network.layers))[1:]):
            flat, below = slope.reshape(-1, slope.shape[-1]), self._outputs[number - 1]
            width = below.shape[-1]
            taps = (flat @ self._weights[number][: layer.taps * width].T).reshape(*slope.shape[:2], -1, width)
            changes.append(helper.submit(self._change, number, flat, rate))
            slope = np.zeros_like(below)
            for tap in range(layer.taps):
                slope[:, tap * layer.dilation :][:, : taps.shape[1]] += taps[:, :, tap]
            slope *= (below > 0) & (below < 255)  # or units are pushed ever further past their ceiling
        self._change(0, slope.reshape(-1, slope.shape[-1]), rate)
        for change in changes:
            change.result()

    def _change(self, number: int, slope: np.ndarray, rate: float) -> None:
        weights = self._weights[number], self._windows[number].T @ slope, number
        biases = self._biases[number], slope.sum(0), len(self._weights) + number
        for values, gradient, at in weights, biases:
            mean, square = self._means[at], self._squares[at]
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _STEADYING) * (gradient * gradient - square)
            values -= rate * self._steps[at] * mean / (np.sqrt(square) + 1e-12)

    def network(self) -> Network:
        every = zip(self._network.layers, self._weights, self._biases, self._centres, strict=True)
        layers = (quantised(w.T, b - c @ w, layer.taps, layer.dilation) for layer, w, b, c in every)
        return replace(self._network, layers=tuple(layers))
