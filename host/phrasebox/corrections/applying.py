"""Marks to the sentences that one direction of a dictionary must refuse."""

import io

from phrasebox.corpus.pair import Pair
from phrasebox.corrections.locating import Locator
from phrasebox.corrections.marks import Mark
from phrasebox.learning.rules import Rules
from phrasebox.origins import Origins
from phrasebox.packing.bars import Bar
from phrasebox.packing.fitting import without_speech
from phrasebox.packing.listening import listening_sections
from phrasebox.sentences import Archive, sentence_heard
from phrasecore.dictionary import Dictionary
from phrasecore.kernels import Kernels
from phrasecore.translator import Translator


def bars_of(marks: list[Mark], rules: Rules, origins: Origins, pairs: list[Pair]) -> set[Bar]:
    """A mark of the other direction finds nothing here, except through its translation."""
    if not marks:
        return set()
    locator, sources = Locator(origins), Archive(pairs, targets=False)
    translator = Translator(Dictionary(io.BytesIO(without_speech(rules, listening_sections(rules)))), Kernels())
    bars = set()
    for mark in [*marks, *filter(None, map(Mark.reversed, marks))]:
        bars |= locator.bars(mark)
        # The sentence may since have been learnt from other recordings, so it is played too.
        samples = sources.joined(words.takes for words in mark.parts) if mark.is_sentence else None
        if samples is not None and (heard := sentence_heard(translator, origins, samples)):
            bars.add(Bar.of(heard.pattern, dict(enumerate(heard.fillers)), origins.slots(heard.pattern)))
    return bars


def lost_marks(marks: list[Mark], pairs: list[Pair]) -> list[Mark]:
    """Those with a part whose recordings are all gone."""
    archive = Archive(pairs)
    return [mark for mark in marks if not all(any(map(archive.find, words.takes)) for words in mark.parts)]
