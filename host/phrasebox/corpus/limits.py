"""How much a phrasebook may hold."""

from pathlib import Path

from phrasebox.errors import PhraseboxError

MOST_PAIRS = 2000
MOST_PHRASE_SECONDS = 15
LEAST_PHRASE_SECONDS = 0.1
MOST_RECORDING_HOURS = 3
MOST_TEXT_MEGABYTES = 20  # of a table or an annotation file


def check_pair_count(count: int, path: Path) -> None:
    if count > MOST_PAIRS:
        raise PhraseboxError(f'"{path}" has more than {MOST_PAIRS:,} pairs. Split it into smaller phrasebooks.')
