"""Draws rule count and coverage against the number of pairs, for the pooled and the pairwise method."""

import argparse
import io
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import phrasebox
from phrasebox import pairwise
from phrasebox.corpus.importing import read_corpus
from phrasebox.files import write_atomically
from phrasebox.learning.family import SOURCE
from phrasebox.learning.learner import learn_rules, listen
from phrasebox.learning.network import shipped_network
from phrasebox.packing.fitting import pack
from phrasebox.packing.speaking import rule_counts
from phrasebox.pairwise.comparison import Comparisons
from phrasebox.pairwise.matching import Priority, combine, coverage, matches
from phrasebox.pairwise.rulebook import Rulebook

HOTEL = Path(phrasebox.__file__).with_name("hotel") / "pairs.csv"
STAGES = np.array([30, 63, 115, 171]) / 171  # the paper's four conversations
METHODS = {"pairwise": pairwise.learn_rules, "pooled": learn_rules}
HELD_OUT = 0.2
LEAST_PAIRS = 10


def quietly(step, done, total):
    pass


def pairwise_growth(pairs, sizes):
    comparisons = Comparisons(pairs)
    rulebook = Rulebook(comparisons)
    for learnt in range(1, sizes[-1] + 1):
        rulebook.learn_next_pair()
        if learnt in sizes:
            unseen = [
                (matches(rulebook, pair), comparisons.utterances[SOURCE][pair].steps)
                for pair in range(sizes[-1], len(pairs))
            ]
            counts = {"pairwise, registered": rulebook.registered, "pairwise, kept": len(rulebook)}
            shares = {
                f"pairwise, {way.value}": np.mean([coverage(combine(found, way), steps) for found, steps in unseen])
                for way in Priority
            }
            yield counts, shares, {}


def dictionary_growth(method, network, pairs, heard, sizes):
    """A dictionary explains an utterance wholly or refuses it, so its coverage is the share that it translates."""
    for size in sizes:
        rules = METHODS[method](network, pairs[:size], [side[:size] for side in heard], quietly)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "book.pbd"
            path.write_bytes(pack(rules, None))
            with phrasebox.Phrasebook(path) as book:
                answers = [book.translate(pair.source.samples) for pair in pairs[sizes[-1] :]]
        count = sum(rule_counts(rules)[kind] for kind in ("phrases", "patterns", "fillers"))
        yield {f"{method}, packed": count}, {}, {method: np.mean([answer.status == "translated" for answer in answers])}


def measure(table):
    """The numbers of pairs, and for each series its rule counts, coverages and shares translated."""
    network = shipped_network()
    pairs = read_corpus(table).pairs
    pairwise.check_size(pairs)
    pairs, heard, _ = listen(network, pairs, quietly)
    if len(pairs) < LEAST_PAIRS:
        raise phrasebox.PhraseboxError(f'"{table}" has under {LEAST_PAIRS} usable pairs. Choose a larger table.')
    # A table may be sorted by pattern, and then its last rows would be like none before them.
    order = np.random.default_rng(0).permutation(len(pairs))
    pairs, *heard = ([each[number] for number in order] for each in (pairs, *heard))
    sizes = np.ceil(STAGES * int(len(pairs) * (1 - HELD_OUT))).astype(int).tolist()
    panels = defaultdict(list), defaultdict(list), defaultdict(list)
    packed = (stage for method in METHODS for stage in dictionary_growth(method, network, pairs, heard, sizes))
    for stage in (*pairwise_growth(pairs, sizes), *packed):
        for panel, figures in zip(panels, stage, strict=True):
            for name, value in figures.items():
                panel[name].append(value)
    return sizes, *panels


def draw(sizes, panels):
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    for axes, panel in zip((left, middle, right), panels, strict=True):
        for (name, values), marker in zip(panel.items(), "os^D", strict=False):
            axes.plot(
                sizes, values, marker=marker, fillstyle="none", label=name, color="k" if "pooled" in name else None
            )
        axes.set(xlabel="Pairs learnt", xticks=sizes)
        axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1))
    left.set(ylabel="Rules", yscale="log")
    middle.set(ylabel="Coverage: share of unseen speech explained", ylim=(0, 1))
    right.set(ylabel="Share of unseen sentences translated", ylim=(0, 1))
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=80)
    return file.getvalue()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="?", default=HOTEL, help="by default, the hotel phrasebook")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the PNG file to write")
    options = parser.parse_args()
    if options.output.suffix.lower() != ".png" or not options.output.parent.is_dir():
        parser.error(f'"{options.output}" cannot be written. Name a .png file in a folder that exists.')
    try:
        sizes, *panels = measure(options.pairs)
        print(f"{'Pairs':36}", *(f"{size:7}" for size in sizes))
        for title, panel, style in zip(
            ("Rules", "Coverage", "Translated"), panels, ("7,", "7.2f", "7.2f"), strict=True
        ):
            for name, values in panel.items():
                print(f"{title + ': ' + name:36}", *(format(value, style) for value in values))
        write_atomically(options.output, draw(sizes, panels))
    except phrasebox.PhraseboxError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
