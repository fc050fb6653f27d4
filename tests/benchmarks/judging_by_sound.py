"""How `evaluate` judges sounds whose words are known: `python judging_by_sound.py SUITE...`, with the judge's suites.

Each source is compared with its other takes, and with the source of another phrase that is most like it.
"""

import itertools
import json
import sys
from pathlib import Path

import numpy as np

from phrasebox.corpus.audio import read_audio
from phrasebox.evaluation.judge import DIFFERENT, SAME, difference, vectors_of

for suite in map(Path, sys.argv[1:]):
    takes, rivals = [], []
    for book in json.loads((suite / "suite.json").read_text())["books"]:
        vectors = vectors_of([read_audio(suite / source, 20) for source, _ in book["pairs"]])
        sources = [(each, target) for each, (_, target) in zip(vectors, book["pairs"], strict=True)]
        takes += [difference(a, b) for (a, ours), (b, theirs) in itertools.combinations(sources, 2) if ours == theirs]
        rivals += [min(difference(a, b) for b, theirs in sources if ours != theirs) for a, ours in sources]
    for name, found in {"another take": takes, "the nearest other phrase": rivals}.items():
        right, unsure, wrong = np.bincount(np.digitize(found, [SAME, DIFFERENT], right=True).astype(int), minlength=3)
        print(f"{suite.name}, {name}: {right} right, {unsure} unsure, {wrong} wrong")
