"""Plots right against false as the limit on doubt moves, from a folder that the judge kept with --keep."""

import argparse
import csv
import importlib
import json
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import read_audio
from phrasebox.pressing import press
from phrasecore.kernels import Kernels
from phrasecore.refusal import MOST_DOUBT
from phrasecore.translator import Translator

# False and right in per cent, as they come with the judge.
PEER = {
    "words": {"quiet": (18, 81), "field": (3, 22)},
    "once": {"quiet": (16, 86), "field": (3, 28)},
    "strangers": {"quiet": (9, 70), "field": (3, 7)},
    "tones": {"quiet": (28, 100), "field": (3, 43)},
    "prompts": {"quiet": (36, 96), "field": (6, 77)},
    "hotel": {"quiet": (55, 31), "field": (18, 26)},
}
COLOURS = {"quiet": "tab:blue", "field": "tab:orange"}
SHIFTS = np.arange(-8000, 12001, 100)


def trials(judge, suite, book, work, condition):
    """For each query: whether it is known, whether its best match is right, and its doubt above the book's limit."""
    with open(work / "pairs.csv", newline="") as table:
        originals = {row["target"]: pair[1] for row, pair in zip(csv.DictReader(table), book["pairs"], strict=True)}
    file = DictionaryFile(work / "book.pbd")
    translator = Translator(file.open(), Kernels())
    limit, translator.decoder.search[MOST_DOUBT] = translator.decoder.search[MOST_DOUBT], 1 << 30
    for query in map(json.loads, (work / f"{condition}.jsonl").read_text().splitlines()):
        press(translator, np.pad(read_audio(Path(query["input"]), 20), (0, 319)))
        spans = [file.spans[piece] for piece in translator.pieces]
        pieces = [(originals[span.recording], span.start, span.end) for span in spans]
        known = query["expect"] is not None
        right = known and bool(pieces) and judge.slips(pieces, query["expect"], suite) is not None
        yield known, right, translator.decoder.doubt - limit if pieces else np.inf


def draw(axes, judge, name, kept):
    suite = json.loads((judge.HERE / "suites" / name / "suite.json").read_text())
    for condition, colour in COLOURS.items():
        books = enumerate(suite["books"])
        rows = [row for n, book in books for row in trials(judge, suite, book, kept / f"{name}{n}", condition)]
        known, right, excess = map(np.array, zip(*rows, strict=True))
        said = excess <= SHIFTS[:, None]
        curve = 100 * said[:, ~known].mean(1), 100 * (said & right)[:, known].mean(1)
        axes.plot(*curve, color=colour, label=condition.capitalize())
        axes.plot(*(each[SHIFTS == 0] for each in curve), "o", color=colour, clip_on=False)
        axes.plot(*PEER[name][condition], "X", color=colour, markersize=9, clip_on=False)
    axes.axvline(5, color="grey", linestyle=":")
    axes.set(title=name, xlim=(-1, 60), ylim=(0, 102))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", type=Path, help="the path of judge.py, which has the suites beside it")
    parser.add_argument("kept", type=Path, help=f"what the judge kept of {', '.join(PEER)}")
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    sys.path.insert(0, str(options.judge.parent))
    figure = Figure(figsize=(10, 6.4), layout="constrained")
    panels = figure.subplots(2, 3, sharex=True, sharey=True).ravel()
    for axes, name in zip(panels, PEER, strict=True):
        draw(axes, importlib.import_module("judge"), name, options.kept)
    panels[0].plot([], "o", color="grey", label="Default limit")
    panels[0].plot([], "X", color="grey", markersize=9, label="The peer")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    figure.supxlabel("False: untaught phrases that are translated, %")
    figure.supylabel("Right, %")
    figure.savefig(options.output, dpi=90)


if __name__ == "__main__":
    main()
