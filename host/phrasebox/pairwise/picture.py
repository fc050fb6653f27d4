"""The distance curves of two recordings and the parts that they give, as in the paper's Figures 4 and 6."""

import io
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phrasebox.pairwise.cepstra import STEP, Utterance, analyse
from phrasebox.pairwise.comparison import marked
from phrasebox.pairwise.curves import distance_curves, obvious_minima, windows
from phrasebox.pairwise.parts import COMMON, DIFFERENT, common_parts, spans
from phrasebox.pairwise.rule import FIXED
from phrasecore.features import RATE

PART_NAMES = {COMMON: "common", DIFFERENT: "different"}
_COLOURS = {COMMON: "tab:blue", DIFFERENT: "tab:orange"}
_CURVE_HEIGHT = 2.0  # in steps, so that neighbouring curves overlap only in their deep valleys


@dataclass(frozen=True)
class Compared:
    name: str
    samples: np.ndarray
    utterance: Utterance
    marks: str

    def seconds(self, step: float) -> float:
        return min(self.utterance.sample(step), len(self.samples)) / RATE

    def parts(self) -> list[tuple[float, float, str]]:
        """The start and end in seconds, and the mark, of each."""
        runs = ((start, end, mark) for mark in PART_NAMES for start, end in spans(self.marks, mark))
        return sorted((self.seconds(start), self.seconds(end), mark) for start, end, mark in runs)


def compare_recordings(names: list[str], recordings: list[np.ndarray]) -> list[Compared]:
    utterances = [analyse(samples) for samples in recordings]
    there, back = common_parts(*map(windows, utterances))
    first, second = FIXED * len(there), FIXED * len(back)
    marks = marked(first, there, second), marked(second, back, first)
    return [Compared(*each) for each in zip(names, recordings, utterances, marks, strict=True)]


def _draw_curves(axes: Axes, test: Compared, reference: Compared) -> None:
    curves = distance_curves(windows(test.utterance), windows(reference.utterance)).distances
    across = np.array([reference.seconds(step + 0.5) for step in range(curves.shape[1])])
    levels = np.array([test.seconds(step + 0.5) for step in range(len(curves))])
    scale = _CURVE_HEIGHT * STEP / RATE / max(float(np.ptp(curves, axis=1).mean()), 1)
    lines = levels[:, None] + (curves - np.median(curves, axis=1, keepdims=True)) * scale
    for line, mark in zip(lines, test.marks, strict=True):
        axes.plot(across, line, color=_COLOURS[mark], linewidth=0.8)
    obvious, where, lowest = obvious_minima(curves), across[curves.argmin(1)], lines.min(1)
    axes.plot(where[obvious], lowest[obvious], "ko", markersize=4, label="lowest point, passes the angle test")
    axes.plot(where[~obvious], lowest[~obvious], "kx", markersize=4, label="lowest point, fails it")
    axes.set_xlabel(f"Seconds of {reference.name}", parse_math=False)
    axes.set_ylabel(f"One distance curve for each 75 ms of {test.name}", parse_math=False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)


def _draw_parts(axes: Axes, recording: Compared) -> None:
    axes.plot(np.arange(len(recording.samples)) / RATE, recording.samples, color="0.25", linewidth=0.4)
    for start, end, mark in recording.parts():
        axes.axvspan(start, end, color=_COLOURS[mark], alpha=0.3, linewidth=0, label=PART_NAMES[mark])
    handles, labels = axes.get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    axes.legend(once.values(), once, loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2, frameon=False)
    axes.set_title(recording.name, loc="left", fontsize="medium", parse_math=False)
    axes.set_yticks([])


def draw(test: Compared, reference: Compared, file_format: str) -> bytes:
    figure = Figure(figsize=(8, 9), layout="constrained")
    top, middle, bottom = figure.subplots(3, height_ratios=[7, 1, 1])
    _draw_curves(top, test, reference)
    _draw_parts(middle, test)
    _draw_parts(bottom, reference)
    bottom.sharex(middle)
    middle.set_xlim(0, max(len(test.samples), len(reference.samples)) / RATE)
    bottom.set_xlabel("Seconds")
    file = io.BytesIO()
    figure.savefig(file, format=file_format, dpi=100)
    return file.getvalue()
