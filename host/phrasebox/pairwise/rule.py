"""The paper's rules, which hold no sound: only a pair, and places in its two recordings."""

import itertools
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_uppercase

FIXED, OUTSIDE = "=", "."
VARIABLES = ascii_uppercase


@lru_cache(1 << 16)
def shape(text: str) -> str:
    """The parts in their order, whatever their lengths: "..==AAA===" has the shape "=A="."""
    return "".join(mark for mark, _ in itertools.groupby(text) if mark != OUTSIDE)


@dataclass(frozen=True)
class Rule:
    """A layout has a character for each step of a recording: FIXED, OUTSIDE, or the letter of a variable.

    "====AAA==" is a sentence form, "....===.." the different part that it was made with, "=========" a whole phrase.
    """

    pair: int
    layouts: tuple[str, ...]  # the source's, then the target's

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """In the order of each language."""
        return tuple(shape(layout).replace(FIXED, "") for layout in self.layouts)

    @cached_property
    def is_sentence(self) -> bool:
        return not any(OUTSIDE in layout for layout in self.layouts)

    @cached_property
    def is_whole_phrase(self) -> bool:
        return self.is_sentence and not any(self.variables)

    def lettered(self) -> Rule:
        """With its variables named in the source's order, so that equal rules are spelt alike."""
        letters = self.variables[0]
        names = str.maketrans(letters, VARIABLES[: len(letters)])
        return Rule(self.pair, tuple(layout.translate(names) for layout in self.layouts))

    def part(self, mark: str) -> Rule:
        """The rule made of what one variable stands for."""
        cut = ("".join(FIXED if each == mark else OUTSIDE for each in layout) for layout in self.layouts)
        return Rule(self.pair, tuple(cut))
