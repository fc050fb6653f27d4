"""Guiding two speakers through the pairs: record, hear it back, keep or redo."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from phrasebox.corpus.audio import read_audio, wav_bytes
from phrasebox.corpus.folders import take_stem
from phrasebox.corpus.limits import MOST_PAIRS, MOST_PHRASE_SECONDS
from phrasebox.errors import PhraseboxError
from phrasebox.recording.checks import find_fault
from phrasebox.recording.microphone import Microphone, SoundLost
from phrasebox.recording.shelf import Shelf

ENTER = ""


class Console(Protocol):
    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def choose(self, question: str, choices: dict[str, str]) -> str:
        """One of the keys of `choices`, whose values say what each does."""


class Stop(Exception):
    """The speakers have had enough for now."""


class _Skip(Exception):
    pass


@dataclass
class Session:
    shelf: Shelf
    microphone: Microphone
    play: Callable[[bytes], None] | None
    console: Console
    takes: int = 1  # of each source

    def record_sentences(self, sentences: list[str]) -> None:
        """Those that are not yet on the shelf."""
        with suppress(Stop):
            for number, sentence in enumerate(sentences, start=1):
                if missing_parts(self.shelf, stem := self.shelf.stem_of(sentence), self.takes):
                    self._record_pair(f"[{number}/{len(sentences)}] {sentence}", sentence, stem)

    def record_freely(self) -> None:
        """Whatever the speakers choose to say, until they stop."""
        with suppress(Stop):
            for stem in self.shelf.untranslated_stems():
                self._record_pair(f"Unfinished: {self.shelf.label_of(stem) or stem}", "", stem)
            while (count := self.shelf.count_pairs()) + self.takes <= MOST_PAIRS:
                self._record_pair(f"Pair {count + 1}", "", None)
            self.console.warn(f"A phrasebook holds {MOST_PAIRS:,} pairs at most. Record more into another folder.")

    def _record_pair(self, title: str, label: str, stem: str | None) -> None:
        self.console.say(f"\n{title}")
        if stem and (source := self.shelf.find("source", stem)):
            # With no spelling, only the sound can tell them which words they chose last time.
            self.console.say("This is its source, from before.")
            self._play(read_audio(source, MOST_PHRASE_SECONDS))
        with suppress(_Skip):
            for side, take in missing_parts(self.shelf, stem, self.takes):
                samples = self._accepted_take(side.capitalize() + (f", take {take}" if take > 1 else ""))
                stem = stem or self.shelf.new_stem(label)
                self.shelf.save(side, take_stem(stem, take), samples)

    def _accepted_take(self, name: str) -> np.ndarray:
        while True:
            choice = self.console.choose(name, {ENTER: "record", "s": "skip", "q": "stop"})
            if choice != ENTER:
                raise _Skip if choice == "s" else Stop
            try:
                samples = self.microphone.record(lambda: self.console.choose("Speak now", {ENTER: "finish"}))
            except SoundLost as error:
                self.console.warn(str(error))
                continue
            if self._is_kept(samples):
                return samples

    def _is_kept(self, samples: np.ndarray) -> bool:
        if fault := find_fault(samples):
            self.console.warn(fault.message)
            if not fault.keepable:
                return False
            choices = {ENTER: "redo", "k": "keep anyway", "p": "play"}
        else:
            self._play(samples)
            choices = {ENTER: "keep", "r": "redo", "p": "play"}
        while (choice := self.console.choose("This take", choices)) == "p":
            self._play(samples)
        return choices[choice] != "redo"

    def _play(self, samples: np.ndarray) -> None:
        try:
            if self.play:
                self.play(wav_bytes(samples))
        except PhraseboxError:
            self.play = None
            self.console.warn("Takes will not be played back: no sound player works. On Linux, install alsa-utils.")


def missing_parts(shelf: Shelf, stem: str | None, takes: int) -> list[tuple[str, int]]:
    """The sides and takes that a pair still lacks."""
    parts = [("source", 1), ("target", 1), *(("source", take) for take in range(2, takes + 1))]
    return [(side, take) for side, take in parts if not (stem and shelf.find(side, take_stem(stem, take)))]
