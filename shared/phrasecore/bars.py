"""Sentences that a person marked wrong. They stay in the search, so that they are refused and not taken for others."""

from micropython import const

from phrasecore import dictionary
from phrasecore.dictionary import Dictionary

TEST = const(5)  # words: pattern, place value, fillers, filler, and how many more tests its bar has
_BLOCK = const(32 * TEST)


def is_barred(book: Dictionary, pattern: int, sentence: int) -> bool:
    """Whether it meets every test of some bar."""
    size = book.sections.get(dictionary.BARS, (0, 0))[1] // 4
    met = True
    for first in range(0, size, _BLOCK):
        tests = book.words(dictionary.BARS, first, min(_BLOCK, size - first))
        for at in range(0, len(tests), TEST):
            met = met and tests[at] == pattern and sentence // tests[at + 1] % tests[at + 2] == tests[at + 3]
            if tests[at + 4] == 0:
                if met:
                    return True
                met = True
    return False
