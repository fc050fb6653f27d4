"""The small causal network that learns from the teacher, and its conversion to int8."""

import numpy as np
import torch
from torch import nn

from phrasebox.learning.network import Network, quantised
from phrasecore.encoder import EXTRAS
from phrasecore.features import WIDTH

FIRST_TAPS = 6
DILATIONS = (1, 2, 4)
DELAY = 4
SKIP = 3 * WIDTH  # the frame that the output stands for, and its two neighbours
CONTEXT = FIRST_TAPS - 1 + sum(DILATIONS)
SOUNDS = 48  # outputs that tell speech sounds apart
SPEECH_SLOPE = 40  # steps of the speech output for one unit of its logit


class Student(nn.Module):
    def __init__(self, frames: np.ndarray, hidden: int) -> None:
        super().__init__()
        self.mean, self.spread = torch.tensor(frames.mean(0)).float(), torch.tensor(frames.std(0)).float()
        self.first = nn.Linear(FIRST_TAPS * WIDTH, hidden)
        self.middle = nn.ModuleList(nn.Linear(2 * hidden, hidden) for _ in DILATIONS)
        self.last = nn.Linear(hidden + SKIP, SOUNDS + 1)

    def activations(self, frames: torch.Tensor) -> list[torch.Tensor]:
        """The first layer's window, then each hidden layer. Each is shorter in time than the one before."""
        scaled = ((frames - self.mean) / self.spread).bfloat16()
        steps = scaled.shape[1] - FIRST_TAPS + 1
        window = torch.cat([scaled[:, tap : tap + steps] for tap in range(FIRST_TAPS)], -1)
        layers = [window, self.first(window).relu()]
        for layer, dilation in zip(self.middle, DILATIONS, strict=True):
            older, newer = layers[-1][:, :-dilation], layers[-1][:, dilation:]
            layers.append((newer + layer(torch.cat([older, newer], -1))).relu())
        return layers

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """What the last layer reads, for all but the first CONTEXT frames."""
        window, *_, hidden = self.activations(frames)
        return torch.cat([hidden, window[:, -hidden.shape[1] :, :SKIP]], -1)

    @torch.no_grad()
    def exported(self, frames: torch.Tensor) -> Network:
        """Each hidden unit is scaled to fill a byte on these frames."""
        with torch.autocast("cpu"):
            hidden = self.activations(frames)[1:]
            sounds = self.last(self(frames))[..., :SOUNDS].float().std().item()
        gains = [255 / np.quantile(layer.flatten(0, 1).float().numpy(), 0.9999, 0).clip(0.1) for layer in hidden]
        units = self.first.out_features
        spread, mean = np.tile(self.spread.numpy(), FIRST_TAPS), np.tile(self.mean.numpy(), FIRST_TAPS)

        weights = self.first.weight.numpy() / spread
        layers = [
            quantised(weights * gains[0][:, None], (self.first.bias.numpy() - weights @ mean) * gains[0], FIRST_TAPS)
        ]
        for layer, dilation, before, after in zip(self.middle, DILATIONS, gains, gains[1:], strict=False):
            weights = (layer.weight.numpy() + np.eye(units, 2 * units, units)) / np.tile(before, 2)
            layers.append(quantised(weights * after[:, None], layer.bias.numpy() * after, 2, dilation))

        weights = self.last.weight.numpy() / np.r_[gains[-1], spread[:SKIP]]
        biases = self.last.bias.numpy() - weights[:, units:] @ mean[:SKIP]
        gain = np.r_[np.full(SOUNDS, 32 / sounds), SPEECH_SLOPE]
        biases = biases * gain + np.r_[np.zeros(SOUNDS), 128]
        spare = (0, EXTRAS - 1)
        layers.append(quantised(np.pad(weights * gain[:, None], (spare, (0, 0))), np.pad(biases, spare)))
        return Network(tuple(layers), DELAY, SKIP)
