"""The rules of one direction, each with both of its sounds."""

from collections.abc import Iterator
from dataclasses import replace

from phrasebox.corrections.marks import combination_mark, filler_mark, pattern_mark
from phrasebox.origins import Origins
from phrasebox.report.device import Device
from phrasebox.report.model import Chip, Drawn, Pattern, Row, Slot
from phrasebox.report.pairs import BARRED, MISSING
from phrasebox.report.sampling import sample
from phrasebox.report.sounds import Sounds
from phrasebox.sentences import Archive, Sentence
from phrasecore.voice import UNSAID


class RuleRows:
    def __init__(self, origins: Origins, device: Device, archive: Archive, sounds: Sounds, pairs: list[Drawn]) -> None:
        self._origins, self._device, self._archive, self._sounds, self._pairs = origins, device, archive, sounds, pairs
        self._forms = [device.forms(pattern) for pattern in range(len(origins.patterns))]
        every = {n: self._choices(n) for n in range(origins.phrases, len(origins.patterns))}
        # Without those that --whole-phrases or --max-size left with nothing to say.
        self._patterns = {pattern: choices for pattern, choices in every.items() if all(choices)}
        self._numbers = {pattern: number for number, pattern in enumerate(self._patterns, 1)}
        self._listed: dict[object, tuple[int, int]] = {}
        self.heard_once: dict[int, Row] = {}  # fillers, as `patterns` comes upon them

    def phrases(self) -> list[Row]:
        rows: list[Row] = []
        for pair, sentence in self._whole_sentences():
            if pieces := self._device.pieces(sentence):
                row = self._pairs[pair].row
                title, label = f"Phrase {len(rows) + 1}", row.label or row.title
                rows.append(replace(row, title=title, label=label, target=self._said(pieces)))
        return rows

    def patterns(self) -> dict[int, Pattern]:
        """By their numbers in the dictionary."""
        return {pattern: self._pattern(pattern) for pattern in self._patterns}

    def combinations(self, count: int) -> list[Row]:
        recorded = {Sentence(n, fillers) for n in self._patterns for _, fillers in self._origins.patterns[n].recorded}

        def is_new(sentence: Sentence) -> bool:
            return sentence not in recorded and not self._device.is_barred(sentence)

        return [self._combination(*each) for each in enumerate(sample(self._patterns, is_new, count), 1)]

    def _whole_sentences(self) -> Iterator[tuple[int, Sentence]]:
        for pattern, outline in enumerate(self._origins.patterns):
            if self._origins.is_phrases(pattern):
                for filler, part in enumerate(self._origins.slots(pattern)[0]):
                    yield self._origins.parts[part].sources[0].pair, Sentence(pattern, (filler,))
            elif pattern not in self._patterns:
                yield from ((pair, Sentence(pattern, fillers)) for pair, fillers in outline.recorded)

    def _pieces(self, pattern: int, slot: int | None, filler: int) -> list[int]:
        sayings = self._origins.patterns[pattern].sayings
        return [forms[filler] for said, forms in zip(sayings, self._forms[pattern], strict=True) if said == slot]

    def _choices(self, pattern: int) -> list[list[int]]:
        """The fillers of each slot that the dictionary has speech for."""
        fixed = self._pieces(pattern, None, 0)
        return [
            [filler for filler in range(len(parts)) if UNSAID not in fixed + self._pieces(pattern, slot, filler)]
            for slot, parts in enumerate(self._origins.slots(pattern))
        ]

    def _said(self, pieces: list[int]) -> str | None:
        return self._sounds.add(self._device.speech(pieces))

    def _heard(self, *parts: int) -> str | None:
        takes = ([*map(self._origins.stretch, self._origins.parts[part].sources)] for part in parts)
        return self._sounds.add(self._archive.joined(filter(None, takes)))

    def _slot_numbers(self, pattern: int) -> dict[int, int]:
        varied = (slot for slot, parts in enumerate(self._origins.slots(pattern)) if len(parts) > 1)
        return {slot: number for number, slot in enumerate(varied, 1)}

    def _pattern(self, pattern: int) -> Pattern:
        outline, slots = self._origins.patterns[pattern], self._origins.slots(pattern)
        number, slot_numbers = self._numbers[pattern], self._slot_numbers(pattern)
        recorded = [(self._pairs[pair].row, Sentence(pattern, fillers)) for pair, fillers in outline.recorded]
        example = min(recorded, key=lambda each: bool(each[0].warning))[0]
        barred = all(self._device.is_barred(sentence) for _, sentence in recorded)
        mark = pattern_mark(self._origins, pattern, f"of “{example.label or example.title}”")
        return Pattern(
            number,
            replace(example, title=f"Pattern {number}", mark=mark, warning=BARRED if barred else ""),
            [
                Chip(slot_numbers[slot]) if slot in slot_numbers else Chip(sound=self._heard(parts[0]))
                for slot, parts in enumerate(slots)
            ],
            [
                Chip(slot_numbers[slot]) if slot in slot_numbers else Chip(sound=self._said(forms))
                for slot, forms in zip(outline.sayings, self._forms[pattern], strict=True)
            ],
            [self._slot(pattern, slot, slot_number) for slot, slot_number in slot_numbers.items()],
        )

    def _slot(self, pattern: int, slot: int, number: int) -> Slot:
        parts = self._origins.slots(pattern)[slot]
        pieces = {filler: self._pieces(pattern, slot, filler) for filler in self._patterns[pattern][slot]}
        sounds = tuple((parts[filler], *each) for filler, each in pieces.items())
        if sounds in self._listed:
            return Slot(number, [], self._listed[sounds])
        self._listed[sounds] = self._numbers[pattern], number
        return Slot(number, [self._filler(pattern, slot, filler, each) for filler, each in pieces.items()])

    def _filler(self, pattern: int, slot: int, filler: int, pieces: list[int]) -> Row:
        part = self._origins.slots(pattern)[slot][filler]
        takes, title = self._origins.parts[part].sources, f"Filler {filler + 1}"
        if not takes:
            return Row(f"{title}: the slot is left out", None, self._said(pieces))
        own = {pair for pair, _ in self._origins.patterns[pattern].recorded}
        example = self._pairs[min(takes, key=lambda take: take.pair not in own).pair].row
        label = f"in “{example.label}”" if example.label else f"in {example.title}"
        row = Row(title, self._heard(part), self._said(pieces), filler_mark(self._origins, part, label), label)
        row.warning = MISSING if row.source is None else BARRED if self._all_barred(pattern, slot, filler) else ""
        if len(takes) == 1:
            self.heard_once.setdefault(part, replace(row, title=f"Pattern {self._numbers[pattern]}, {title.lower()}"))
        return row

    def _all_barred(self, pattern: int, slot: int, filler: int) -> bool:
        """As far as two sentences that share no other filler can tell."""
        ends = (
            [filler if n == slot else each[end] for n, each in enumerate(self._patterns[pattern])] for end in (0, -1)
        )
        return all(self._device.is_barred(Sentence(pattern, tuple(fillers))) for fillers in ends)

    def _combination(self, number: int, sentence: Sentence) -> Row:
        pattern, fillers = sentence
        parts = [parts[filler] for parts, filler in zip(self._origins.slots(pattern), fillers, strict=True)]
        numbers = [str(fillers[slot] + 1) for slot in self._slot_numbers(pattern)]
        label = f"pattern {self._numbers[pattern]}, filler{'s' * (len(numbers) > 1)} {' + '.join(numbers)}"
        example = self._pairs[self._origins.patterns[pattern].recorded[0][0]].row
        mark = combination_mark(
            self._origins, pattern, fillers, f"in the pattern of “{example.label or example.title}”"
        )
        return Row(f"Sentence {number}", self._heard(*parts), self._said(self._device.pieces(sentence)), mark, label)
