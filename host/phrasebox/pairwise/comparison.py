"""Every pair against every other in both languages, and through that any two rules."""

from dataclasses import dataclass
from enum import IntEnum

from phrasebox.corpus.pair import Pair
from phrasebox.errors import PhraseboxError
from phrasebox.pairwise.cepstra import Utterance, analyse
from phrasebox.pairwise.curves import windows
from phrasebox.pairwise.parts import COMMON, DIFFERENT, NOWHERE, Partners, common_parts, repair
from phrasebox.pairwise.rule import FIXED, Rule, shape
from phrasecore.features import RATE

# Time and memory grow with the square of each.
MOST_PAIRS = 500
MOST_MINUTES = 60  # of both languages together


def check_size(pairs: list[Pair]) -> None:
    minutes = sum(len(pair.source.samples) + len(pair.target.samples) for pair in pairs) / RATE / 60
    if len(pairs) > MOST_PAIRS or minutes > MOST_MINUTES:
        raise PhraseboxError(
            f"The pairwise method takes up to {MOST_PAIRS} pairs and {MOST_MINUTES} minutes of recordings, and these "
            f"are {len(pairs):,} pairs and {minutes:.0f} minutes. Use fewer pairs, or --method pooled."
        )


class RuleType(IntEnum):
    """Numbered as in the paper."""

    ALIKE = 1
    PARTLY_ALIKE = 2
    UNLIKE = 3


def rule_type(marks: str) -> RuleType:
    if DIFFERENT not in marks:
        return RuleType.ALIKE
    return RuleType.PARTLY_ALIKE if COMMON in marks else RuleType.UNLIKE


def marked(layout: str, partners: Partners, other: str) -> str:
    """The layout with each fixed step marked COMMON, if it is heard in the other's fixed steps, or DIFFERENT."""
    marks = [
        mark if mark != FIXED else COMMON if partner != NOWHERE and other[partner] == FIXED else DIFFERENT
        for mark, partner in zip(layout, partners, strict=True)
    ]
    return repair("".join(marks))


@dataclass(frozen=True)
class Outcome:
    kind: RuleType
    marks: list[tuple[str, str]]  # for each language, of the two rules


class Comparisons:
    def __init__(self, pairs: list[Pair]) -> None:
        check_size(pairs)
        self.pairs = pairs
        self.utterances: list[list[Utterance]] = [
            [analyse(pair.source.samples) for pair in pairs],
            [analyse(pair.target.samples) for pair in pairs],
        ]
        self._windows = [[windows(each) for each in language] for language in self.utterances]
        self._partners: dict[tuple[int, int, int], Partners] = {}

    def whole(self, pair: int) -> Rule:
        return Rule(pair, tuple(FIXED * language[pair].steps for language in self.utterances))

    def partners(self, language: int, pair: int, other: int) -> Partners:
        if (language, pair, other) not in self._partners:
            there, back = common_parts(self._windows[language][pair], self._windows[language][other])
            self._partners[language, pair, other], self._partners[language, other, pair] = there, back
        return self._partners[language, pair, other]

    def marks(self, language: int, rule: Rule, other: Rule) -> str:
        return marked(rule.layouts[language], self.partners(language, rule.pair, other.pair), other.layouts[language])

    def compare(self, first: Rule, second: Rule) -> Outcome | None:
        """None unless the parts of the two rules correspond, and both languages give the same type."""
        marks: list[tuple[str, str]] = []
        for language in range(len(first.layouts)):
            own, other = self.marks(language, first, second), self.marks(language, second, first)
            if shape(own) != shape(other) or (marks and rule_type(own) != rule_type(marks[0][0])):
                return None
            marks.append((own, other))
        return Outcome(rule_type(marks[0][0]), marks)
