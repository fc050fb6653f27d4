"""A dictionary and its pairs to all that the page shows."""

from collections.abc import Iterator

from phrasebox.corrections.locating import Locator
from phrasebox.corrections.marks import Mark
from phrasebox.learning.learner import Progress
from phrasebox.origins import Origins
from phrasebox.report.advice import advice_for
from phrasebox.report.device import Device
from phrasebox.report.model import Direction, Row
from phrasebox.report.pairs import Pairs
from phrasebox.report.rules import RuleRows
from phrasebox.report.sounds import Sounds
from phrasebox.sentences import Archive, Sentence


class Gatherer:
    def __init__(self, sides: list[tuple[Origins, Device]], archive: Archive, sounds: Sounds) -> None:
        """`sides` has each direction."""
        self._sides, self._archive, self._sounds = sides, archive, sounds
        self._locators = [Locator(origins) for origins, _ in sides]

    def directions(self, combinations: int, progress: Progress) -> Iterator[Direction]:
        for origins, device in self._sides:
            pairs, drawn = Pairs(origins, device, self._archive, self._sounds), []
            for pair in range(len(origins.pairs)):
                progress("Trying each pair", pair, len(origins.pairs))
                drawn.append(pairs.drawn(pair))
            progress("Gathering the rules", 0, 1)
            rules = RuleRows(origins, device, self._archive, self._sounds, drawn)
            patterns = rules.patterns()
            examples = {number: pattern.example for number, pattern in patterns.items()}
            yield Direction(
                rules.phrases(),
                list(patterns.values()),
                rules.combinations(combinations),
                [(drawn[one].row, drawn[other].row) for one, other in origins.alike],
                advice_for(origins, drawn, list(rules.heard_once.values()), examples),
                drawn,
            )

    def earlier(self, mark: Mark) -> Row:
        source = self._sounds.add(self._archive.joined(words.takes for words in mark.parts))
        row = Row(mark.kind.capitalize(), source, self._translation(mark), mark, mark.note)
        if source is None:
            row.warning = "Its recordings are gone, so it no longer applies."
        elif mark.key not in self._sides[0][0].corrections:
            row.warning = "It is not in this dictionary yet. Run phrasebox learn again."
        return row

    def _translation(self, mark: Mark) -> str | None:
        """What would be said without the mark, if it names one sentence."""
        if mark.kind == "filler":
            return self._sounds.add(self._archive.joined([mark.translation]))
        for (origins, device), locator in zip(self._sides, self._locators, strict=True):
            bars = locator.bars(mark)
            if len(bars) == 1 and mark.is_sentence:
                [(pattern, fillers)] = bars
                every = tuple(dict(fillers).get(slot, 0) for slot in range(len(origins.slots(pattern))))
                return self._sounds.add(device.speech(device.pieces(Sentence(pattern, every))))
        return None
