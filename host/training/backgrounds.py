"""Makes the recordings that `learn` mixes in as background: `python -m training.backgrounds FOLDER... --out FILE`."""

import io
from pathlib import Path

import click
import numpy as np
import soundfile

from phrasebox.files import write_atomically
from phrasecore.features import RATE
from training.clips import audio_files, read, trimmed
from training.options import Folder

_COMPRESSION = 0.92  # about 26 kbit/s


@click.command()
@click.argument("folders", nargs=-1, required=True, type=Folder)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--seconds", default=180, help="How much to take in all.")
@click.option("--each", default=6.0, help="The most seconds to take from one file.")
def main(folders: tuple[Path, ...], out: Path, seconds: int, each: float) -> None:
    """Joins excerpts of files chosen at random, all equally loud."""
    files = [path for folder in folders for path in audio_files(folder)]
    reel = np.zeros(0)
    for number in np.random.default_rng(0).permutation(len(files)):
        if len(reel) >= seconds * RATE:
            break
        if len(clip := trimmed(read(files[number]))[: int(each * RATE)]):
            reel = np.r_[reel, clip / clip.std() / 20]
    if not len(reel):
        raise click.UsageError("These folders hold no sound. Name folders of recordings.")
    coded = io.BytesIO()
    soundfile.write(coded, reel.clip(-1, 1), RATE, "OPUS", format="OGG", compression_level=_COMPRESSION)
    write_atomically(out, coded.getvalue())


if __name__ == "__main__":
    main()
