"""What one direction of a dictionary may say.

The board still listens for a rule that may not be said, and refuses it. Were the rule forgotten, its speech would go
to the nearest rule that is left.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from phrasebox.learning.rules import Filler, FillerClass, Pattern, Piece, Rules
from phrasebox.packing.bars import Bar, count_unbarred

Sentence = tuple[int, tuple[int, ...]]  # a pattern's number in `all_patterns`, and the filler in each of its slots
Rule = Filler | int | Sentence  # a whole phrase or filler, a pattern's number, or one recorded sentence
Needs = frozenset[Rule]  # with any of them pruned, it is not said


@dataclass(eq=False)
class Script:
    rules: Rules
    echoes: list[Pattern] = field(default_factory=list)  # `all_patterns` as the source says them, or none
    combines: bool = True  # if not, patterns say only their recorded sentences
    pruned: set[Rule] = field(default_factory=set)
    barred: set[Bar] = field(default_factory=set)  # these keep their speech, so that they can be reviewed again
    origins: bytes = b""  # the section
    coarsening: float = 0  # the share of the states that were merged away, to fit in RAM

    def spoken(self) -> list[tuple[int, Pattern]]:
        """Each translation, then each echo, with the number of the pattern that is heard for it."""
        return [*enumerate(self.rules.all_patterns), *enumerate(self.echoes)]

    def steps(self, number: int, pattern: Pattern) -> Iterator[list[tuple[Needs | None, Piece | None]]]:
        """For each step of a pattern, its forms and what they need, which is None if they are not said."""
        for saying in pattern.sayings:
            owners = [None] if saying.slot is None else pattern.slots[saying.slot].fillers
            yield [
                (self._needs(number, [owner] if owner else []), form)
                for owner, form in zip(owners, saying.forms, strict=True)
            ]

    def wholes(self, number: int, pattern: Pattern) -> Iterator[tuple[Needs, tuple[int, ...], Piece]]:
        """The recorded sentences of a pattern that are said, and what they need."""
        for digits, piece in pattern.wholes.items():
            fillers = [slot.fillers[digit] for slot, digit in zip(pattern.slots, digits, strict=True)]
            needs: Needs = frozenset([number, *fillers] if self.combines else [(number, digits)])
            if needs.isdisjoint(self.pruned):
                yield needs, digits, piece

    def needed(self) -> Iterator[tuple[Needs, Piece]]:
        """The pieces that must be stored. A piece comes once for each of its uses."""
        for number, pattern in self.spoken():
            for forms in self.steps(number, pattern):
                yield from ((needs, form) for needs, form in forms if needs and form)
            if not self.combines:
                yield from ((needs, piece) for needs, _, piece in self.wholes(number, pattern))

    def recorded(self) -> Iterator[tuple[Needs, Piece]]:
        """The translation of each recorded sentence that is still said."""
        yield from ((frozenset([filler]), piece) for filler, piece in self.rules.phrases if filler not in self.pruned)
        for number, pattern in self._patterns():
            yield from ((needs, piece) for needs, _, piece in self.wholes(number, pattern))

    def prune(self, rule: Rule) -> None:
        """A pattern goes with the last filler of any of its slots."""
        self.pruned.add(rule)
        self.pruned.update(number for number, pattern in self._patterns() if not all(map(self._left, pattern.slots)))

    def counts(self) -> dict[str, int]:
        patterns = [pattern for number, pattern in self._patterns() if self.combines and number not in self.pruned]
        whole = [filler for filler, _ in self.rules.phrases if filler not in self.pruned]
        classes = {slot for pattern in patterns for slot in pattern.slots if len(slot.fillers) > 1}
        return {
            "phrases": len(whole if self.combines else list(self.recorded())),
            "patterns": len(patterns),
            "classes": len(classes),
            "fillers": len({filler for slot in classes for filler in self._left(slot)}),
            "sentences": sum(self._sentences(*each) for each in enumerate(self.rules.all_patterns)),
        }

    def _sentences(self, number: int, pattern: Pattern) -> int:
        bars = [dict(bar.fillers) for bar in self.barred if bar.pattern == number]
        if self._needs(number, []) is None:  # it joins nothing
            recorded = (digits for _, digits, _ in self.wholes(number, pattern))
            return sum(count_unbarred([[digit] for digit in digits], bars) for digits in recorded)
        left = [[n for n, filler in enumerate(slot.fillers) if filler not in self.pruned] for slot in pattern.slots]
        return count_unbarred(left, bars)

    def _patterns(self) -> Iterator[tuple[int, Pattern]]:
        """Without the one that stands for the whole phrases."""
        return enumerate(self.rules.patterns, 1 if self.rules.phrases else 0)

    def _left(self, slot: FillerClass) -> list[Filler]:
        return [filler for filler in slot.fillers if filler not in self.pruned]

    def _needs(self, number: int, fillers: list[Filler]) -> Needs | None:
        is_phrase = number == 0 and bool(self.rules.phrases)
        needs: Needs = frozenset(fillers if is_phrase else [number, *fillers])
        return needs if (is_phrase or self.combines) and needs.isdisjoint(self.pruned) else None
