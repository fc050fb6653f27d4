"""Two made-up languages, spoken by a small formant synthesiser, so that a test can have any grammar."""

import csv
import zlib
from typing import NamedTuple

import numpy as np
from scipy import signal

from phrasebox.corpus.audio import wav_bytes

RATE = 16000
VOWELS = [
    (750, 1250, 2600),
    (300, 2300, 3000),
    (330, 800, 2300),
    (480, 1950, 2600),
    (500, 880, 2500),
    (420, 1500, 2200),
]
MURMURS = [(260, 1100, 2300), (350, 1300, 1650), (280, 1700, 2700)]
GLIDES = {"/": 0.35, "!": -0.45}
HISSES = [(4500, 7500), (2200, 4500), (1200, 2600)]


def _voiced(start, end, seconds, pitch, random, glide=-0.1):
    steps = int(seconds * 200)
    pulses = np.diff(np.floor(np.cumsum((1 + glide * np.linspace(-0.5, 0.5, 80 * steps)) * pitch / RATE)), prepend=0)
    sound = signal.lfilter([1], [1, -0.9], pulses + random.normal(0, 0.01, len(pulses))).reshape(steps, 80)
    for first, last in zip(start, end, strict=True):
        state = np.zeros(2)
        for step, hertz in enumerate(np.interp(range(steps), [0, steps / 3], [first, last])):
            poles = [1, -2 * 0.975 * np.cos(2 * np.pi * hertz / RATE), 0.975**2]
            sound[step], state = signal.lfilter([sum(poles)], poles, sound[step], zi=state)
    sound = np.diff(sound.ravel(), prepend=0)
    return sound / sound.std() * signal.windows.tukey(len(sound), 0.15)


class Speaker(NamedTuple):
    pitch: float = 1
    formants: float = 1
    pace: float = 1  # above 1 is slower
    halting: float = 0  # the chance of a pause after a word


USUAL = Speaker()


def speak(sentence, language, random, speaker=USUAL):
    """A word's sounds follow from its spelling and its language. Pace and pitch change from take to take.

    A word that ends in / rises on each vowel, and one that ends in ! falls. What follows a ~ spells its last syllable.
    """
    pace = speaker.pace * random.uniform(0.9, 1.1)
    pitch = speaker.pitch * {"source": 190, "target": 115}[language] * random.uniform(0.94, 1.06)
    sounds = []
    for word in sentence.split():
        stem, _, ending = word.rstrip("/!").partition("~")
        spelling = np.random.default_rng(zlib.crc32(f"{language} {stem}".encode()))
        for syllable in range(3):
            if ending and syllable == 2:
                spelling = np.random.default_rng(zlib.crc32(ending.encode()))
            vowel, murmur = VOWELS[spelling.integers(6)], MURMURS[spelling.integers(3)]
            vowel, murmur = np.multiply([vowel, murmur], speaker.formants)
            if spelling.random() < 0.5:
                band = signal.butter(4, HISSES[spelling.integers(3)], "band", fs=RATE, output="sos")
                hiss = signal.sosfilt(band, random.normal(size=int(0.06 * pace * RATE)))
                sounds.append(0.3 * hiss / hiss.std() * signal.windows.tukey(len(hiss), 0.4))
            else:
                sounds.append(0.4 * _voiced(murmur, murmur, 0.05 * pace, pitch, random))
            sounds.append(_voiced(murmur, vowel, 0.11 * pace, pitch, random, GLIDES.get(word[-1], -0.1)))
        if speaker.halting and random.random() < speaker.halting:
            sounds.append(np.zeros(int(random.uniform(0.1, 0.6) * RATE)))
    samples = np.pad(np.concatenate(sounds) * 3000, RATE // 4)
    return (samples + random.normal(0, 8, len(samples))).astype(np.int16)


def record(folder, pairs, seed=0, speakers=(USUAL,)):
    """Writes a table of (source, target) sentences, and returns it with the sentence in each target file.

    The speakers take turns at the sources.
    """
    random = np.random.default_rng(seed)
    rows = [("source", "target", "label")]
    for number, sentences in enumerate(pairs):
        names = [f"{language}{number}.wav" for language in ("source", "target")]
        for name, sentence, language in zip(names, sentences, ("source", "target"), strict=True):
            speaker = speakers[number % len(speakers)] if language == "source" else USUAL
            (folder / name).write_bytes(wav_bytes(speak(sentence, language, random, speaker)))
        rows.append((*names, sentences[1]))
    with open(folder / "pairs.csv", "w", newline="") as table:
        csv.writer(table).writerows(rows)
    return folder / "pairs.csv", {target: label for _, target, label in rows[1:]}


def words_said(translation, sentences, folder):
    """The words whose middles lie in the pieces. All words of a recording are about as long."""
    words = []
    for piece in translation.pieces:
        spoken = sentences[piece.recording].split()
        seconds = ((folder / piece.recording).stat().st_size - 44) / 2 / RATE - 0.5
        middles = 0.25 + seconds * (np.arange(len(spoken)) + 0.5) / len(spoken)
        words += [word for word, middle in zip(spoken, middles, strict=True) if piece.start <= middle < piece.end]
    return " ".join(words)
