"""`phrasebox compare`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasebox.errors import PhraseboxError

if TYPE_CHECKING:
    import numpy as np

_FORMATS = ("png", "svg", "pdf")


def _speech(path: Path) -> np.ndarray:
    from phrasebox.corpus.audio import RATE, read_audio
    from phrasebox.corpus.limits import LEAST_PHRASE_SECONDS, MOST_PHRASE_SECONDS
    from phrasebox.corpus.loudness import measure_loudness

    samples = read_audio(path, MOST_PHRASE_SECONDS)
    if len(samples) < LEAST_PHRASE_SECONDS * RATE:
        raise PhraseboxError(f'"{path}" is shorter than {LEAST_PHRASE_SECONDS} s. Choose a recording of a phrase.')
    if measure_loudness(samples).silent:
        raise PhraseboxError(f'"{path}" is silent. Choose a recording of a phrase.')
    return samples


@click.command()
@click.argument("first", type=click.Path(path_type=Path))
@click.argument("second", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The PNG, SVG or PDF to write.")
def compare(first: Path, second: Path, output: Path) -> None:
    """Draw what the pairwise method finds common to two recordings.

    FIRST and SECOND are phrases in one language, of up to 15 s each. The picture shows their distance curves and
    their common and different parts.
    """
    file_format = output.suffix[1:].lower()
    if file_format not in _FORMATS:
        raise PhraseboxError(f'"{output}" is not the name of a picture. End it with .png, .svg or .pdf.')
    recordings = [_speech(first), _speech(second)]

    from phrasebox.files import write_atomically
    from phrasebox.pairwise.picture import PART_NAMES, compare_recordings, draw

    test, reference = compare_recordings([click.format_filename(path) for path in (first, second)], recordings)
    write_atomically(output, draw(test, reference, file_format))
    for recording in (test, reference):
        click.echo(recording.name)
        for start, end, mark in recording.parts():
            click.echo(f"  {start:5.2f} to {end:5.2f} s  {PART_NAMES[mark]}")
