"""Estimates each board's cycles, delay and heap on suites that the judge has kept, in the field condition.

The judge's own dictionary serves the Pico 2. One with the small encoder is learnt for the other boards.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from large_phrasebooks import with_whole_phrases

import phrasebox
from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import read_audio
from phrasebox.emulation.timing import estimate
from phrasebox.hardware import load_board
from phrasebox.learning.frames import hops


def show(folder, book, board, count):
    file, queries = DictionaryFile(book), sorted(folder.glob("field*.wav"))[:count]
    presses = [[bytes(hop) for hop in hops(read_audio(path, 16))] for path in queries]
    paces = [estimate(file, frames, board).pace for frames in presses]
    cycles = np.average([pace.mcycles_per_s for pace in paces], weights=list(map(len, presses)))
    worst, latency = max(pace.worst_frame_ms for pace in paces), max(pace.latency_ms for pace in paces)
    figures = f"{cycles:>10.0f}{worst:>16.1f}{latency:>13.0f}{paces[0].heap_bytes / 1024:>10.0f}"
    print(f"{folder.name:<10}{board.name:<10}{figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="*", help="folders from `judge.py --keep`, such as kept/grid0")
    parser.add_argument("--queries", type=int, default=4, help="how many to emulate, for each suite and board")
    parser.add_argument("--phrases", type=int, help="also try this many made-up whole phrases on a Pico 2")
    arguments = parser.parse_args()
    print(f"{'Estimated':<20}{'Mcycles/s':>10}{'Worst frame, ms':>16}{'Latency, ms':>13}{'Heap, KB':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        for folder in arguments.suites:
            books = {"large": folder / "book.pbd", "small": Path(scratch, "small.pbd")}
            phrasebox.learn(folder / "pairs.csv", books["small"], board="esp32s3")  # it has room for every rule
            for board in map(load_board, ("pico2", "pico", "esp32s3")):
                show(folder, books[board.encoder], board, arguments.queries)
        if count := arguments.phrases:
            folder = with_whole_phrases(Path(scratch, str(count)), count, arguments.queries)
            phrasebox.learn(folder / "pairs.csv", folder / "book.pbd", board="pico2")
            show(folder, folder / "book.pbd", load_board("pico2"), arguments.queries)


if __name__ == "__main__":
    main()
