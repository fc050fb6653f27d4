"""Phrasebooks larger than any suite, in the tests' made-up synthetic languages."""

import itertools
import runpy
from pathlib import Path

import numpy as np

from phrasebox.corpus.audio import wav_bytes
from phrasebox.learning.hearing import Condition, as_pressed, in_the_field

_VOICES = runpy.run_path(str(Path(__file__).parents[1] / "learning/voices.py"))


def with_patterns(folder, count):
    """Of each 25 pairs, 5 are whole phrases and 20 follow a two-slot pattern of their own. Returns the table."""
    random = np.random.default_rng(0)
    pairs = []
    for group in range(count // 25):
        things, times = ([f"{kind}{group // 4}.{n}" for n in range(6)] for kind in ("thing", "time"))
        for thing, time in random.permutation(list(itertools.product(things, times)))[:20]:
            pairs.append((f"ask{group} {thing} at{group} {time}", f"{time} give{group} {thing}"))
        pairs += [(f"say{group}.{n} so{group}.{n}",) * 2 for n in range(5)]
    folder.mkdir()
    return _VOICES["record"](folder, pairs)[0]


def with_whole_phrases(folder, count, queries):
    """Five phrases of three words share each short target. Laid out as the judge keeps a suite."""
    folder.mkdir()
    sources = [f"first{n} second{n} third{n}" for n in range(count)]
    table, _ = _VOICES["record"](folder, [(source, f"answer{n // 5}") for n, source in enumerate(sources)])
    table.write_text("source,target\n" + "".join(f"source{n}.wav,target{n - n % 5}.wav\n" for n in range(count)))
    random = np.random.default_rng(1)
    takes = [_VOICES["speak"](source, "source", random) for source in sources[:: count // queries]]
    for number, take in enumerate(takes):
        heard = in_the_field(as_pressed(take, random), Condition(100, 10, room=True), takes, random)
        (folder / f"field{number:04d}.wav").write_bytes(wav_bytes(heard))
    return folder
