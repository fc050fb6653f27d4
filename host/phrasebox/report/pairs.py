"""The pairs that one direction was learnt from, drawn, and played to the dictionary."""

from collections import defaultdict

import numpy as np

from phrasebox.corrections.marks import phrase_mark
from phrasebox.origins import SOURCE, TARGET, Origins, Take
from phrasebox.report.device import Device
from phrasebox.report.model import Drawn, Link, Row, Wave
from phrasebox.report.sounds import Sounds
from phrasebox.sentences import Archive
from phrasecore.features import HOP, RATE

_COLUMNS = 120
_HEIGHT = 20  # on each side of the middle

MISSING = "Its recordings are not among these pairs."
MISMATCHED = "Its two sides seem to say different things, so no rule was learnt from it."
REFUSED = "The device does not recognise this very recording."
MISTAKEN = "The device takes this recording for another sentence."
BARRED = "The device refuses this, because of a correction."
LEFT_OUT = "The device refuses this, because it was left out to save room."


def _outline(samples: np.ndarray) -> str:
    peaks = np.array([np.abs(each, dtype=np.float32).max() for each in np.array_split(samples, _COLUMNS)])
    heights = np.ceil(_HEIGHT * (peaks / max(peaks.max(), 1)) ** 0.7).astype(int)
    top, bottom = (list(enumerate(sign * heights)) for sign in (-1, 1))
    return " ".join(f"{x},{y}" for x, y in top + bottom[::-1])


class Pairs:
    def __init__(self, origins: Origins, device: Device, archive: Archive, sounds: Sounds) -> None:
        self._origins, self._device, self._archive, self._sounds = origins, device, archive, sounds
        self._parts: dict[int, list[tuple[Take, int]]] = defaultdict(list)
        for number, part in enumerate(origins.parts):
            for take in part.sources:
                self._parts[take.pair].append((take, number))
        in_patterns = origins.classes[origins.phrases :]
        self._fillers = {part for parts in in_patterns if len(parts) > 1 for part in parts}

    def drawn(self, pair: int) -> Drawn:
        stretches = self._origins.pairs[pair]
        source, target = map(self._archive.cut, stretches)
        found = self._archive.find(stretches[SOURCE])
        row = Row(
            found[1].origin if found else "A pair that is not here",
            self._sounds.add(source),
            self._sounds.add(target),
            phrase_mark(self._origins, pair, str(found[1]) if found else ""),
            found[1].label if found else "",
            MISSING if source is None or target is None else self._fault(pair, source),
        )
        return Drawn(row, [self._wave(pair, SOURCE, source), self._wave(pair, TARGET, target)])

    def _fault(self, pair: int, source: np.ndarray) -> str:
        if pair in self._origins.mismatched:
            return MISMATCHED
        if not (heard := self._device.hears(source)):
            return REFUSED
        if self._device.is_barred(heard):
            return BARRED
        if not self._device.pieces(heard):
            return LEFT_OUT
        parts = (parts[filler] for parts, filler in zip(self._origins.slots(heard.pattern), heard.fillers, strict=True))
        own, fixed = {part for _, part in self._parts[pair]}, self._origins.fixed_parts()
        foreign = [part for part in parts if part not in own | fixed and self._origins.parts[part].sources]
        return MISTAKEN if foreign else ""

    def _wave(self, pair: int, side: int, samples: np.ndarray | None) -> Wave | None:
        if samples is None:
            return None
        said = sorted(each for each in self._parts[pair] if each[1] in self._fillers)
        links = []
        for slot, (source, part) in enumerate(said, 1):
            targets = [take for take in self._origins.parts[part].targets if take.pair == pair]
            takes = [source] if side == SOURCE else targets
            links += [Link(slot, take.start * HOP / RATE, take.end * HOP / RATE) for take in takes]
        return Wave(len(samples) / RATE, _outline(samples), links)
