"""Reading a phrasebook in any of its forms."""

from pathlib import Path

from phrasebox.corpus.limits import MOST_PAIRS
from phrasebox.corpus.loading import load
from phrasebox.corpus.pair import Corpus
from phrasebox.corpus.table import read_table
from phrasebox.errors import PhraseboxError


def read_corpus(path: Path | str) -> Corpus:
    """The pairs of a phrasebook, and those that cannot be used, each with its reason."""
    entries = list(read_table(Path(path)))
    if len(entries) > MOST_PAIRS:
        raise PhraseboxError(f'"{path}" has more than {MOST_PAIRS:,} pairs. Split it into smaller phrasebooks.')
    return load(entries)
