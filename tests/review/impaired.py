"""Simulated impaired speech: clear speech made slow, halting and unvoiced. No person speaks quite like this.

`python tests/review/impaired.py FOLDER` makes two phrasebooks of the demo's English sentences that way.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from scipy import signal

import phrasebox
from phrasebox.corpus.audio import RATE, read_audio, wav_bytes
from phrasebox.pairwise.cepstra import predictors

HOTEL = Path(phrasebox.__file__).with_name("hotel")
NEEDS = ("please call", "I don't understand", "the room is too", "yes", "no thank", "just")
WINDOW, HOP = 400, 80


def impaired(samples, random):
    """Noise through the speech's own vocal-tract filters, about half as fast, with a halt every few words."""
    emphasised = signal.lfilter([1, -0.97], 1, np.pad(samples.astype(float), WINDOW))
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, WINDOW)[::HOP] * np.hanning(WINDOW)
    filters, levels = np.c_[np.ones(len(frames)), -predictors(frames)], frames.std(1)
    loud = np.flatnonzero(levels > levels.max() / 30)
    slowness = np.interp(range(len(frames)), np.linspace(0, len(frames), 6), random.uniform(1.4, 2.2, 6))
    # Each halt falls on the quietest 5 ms of some 200 ms, which is often inside a word.
    near = random.integers(loud[0] + 10, max(loud[-1] - 50, loud[0] + 11), 1 + (loud[-1] - loud[0]) // 250)
    halts = {start + levels[start : start + 40].argmin() for start in near}
    sound, at = np.zeros(15 * RATE), RATE // 4
    for number, (poles, level) in enumerate(zip(filters, levels, strict=True)):
        breath = signal.lfilter([1], poles, random.normal(size=2 * WINDOW))[WINDOW:]
        sound[at : at + WINDOW] += breath / breath.std() * level * np.hanning(WINDOW)
        at += int(HOP * slowness[number] + (number in halts) * random.uniform(0.3, 0.9) * RATE)
    sound = signal.lfilter([1], [1, -0.7], sound[: at + RATE // 4])
    return (sound * 8000 / np.abs(sound).max() + random.normal(0, 5, len(sound))).astype(np.int16)


def record(folder, starts="", takes=1):
    """Pairs of the demo's English sentences whose labels have these starts, each with itself as its target."""
    random, rows = np.random.default_rng(0), [("source", "target", "label")]
    folder.mkdir(parents=True, exist_ok=True)
    with open(HOTEL / "pairs.csv", newline="") as table:
        chosen = [row for row in csv.DictReader(table) if row["label"].startswith(starts)]
    for number, row in enumerate(chosen):
        clear = read_audio(HOTEL / row["target"], 15)
        (folder / f"clear{number}.wav").write_bytes(wav_bytes(clear))
        for take in range(takes):
            (folder / f"own{number}-{take}.wav").write_bytes(wav_bytes(impaired(clear, random)))
            rows.append((f"own{number}-{take}.wav", f"clear{number}.wav", row["label"]))
    with open(folder / "pairs.csv", "w", newline="") as table:
        csv.writer(table).writerows(rows)
    return folder / "pairs.csv"


if __name__ == "__main__":
    record(Path(sys.argv[1], "phrases"), NEEDS, takes=3)
    record(Path(sys.argv[1], "patterns"))
