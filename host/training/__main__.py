"""Trains the shipped encoders from folders of audio. docs/encoder.md has the data that the shipped ones heard."""

from pathlib import Path

import click
import numpy as np

from phrasebox.files import write_atomically
from training.clips import audio_files, read
from training.distil import distil
from training.lessons import Lessons, degraded_copy
from training.options import Folder, noise_option
from training.teacher import Teacher, answers

SIZES = {"large": (112, 1), "small": (64, 1 / 3)}  # hidden units, and the share of the steps that they can use


@click.command()
@click.argument("speech", nargs=-1, required=True, type=Folder)
@noise_option
@click.option("--out", required=True, type=Folder, help="Where to write large.bin and small.bin.")
@click.option("--copies", default=4, type=click.IntRange(1), show_default=True, help="Degraded copies of each clip.")
@click.option("--steps", default=36000, type=click.IntRange(3), show_default=True)
def main(speech: tuple[Path, ...], noise: Path, out: Path, copies: int, steps: int) -> None:
    """Train on the audio in the SPEECH folders. Keep each speaker's files together, by folder or by name."""
    for folder in (*speech, noise):
        if not audio_files(folder):
            raise click.UsageError(f'"{folder}" holds no audio. Give a folder of WAV, FLAC, Ogg or MP3 files.')
    teacher = Teacher()
    clips = []
    for folder in speech:
        click.echo(f"The teacher is listening to {folder}")
        clips += teacher.clips(folder)
    noises = [read(path) for path in audio_files(noise)]
    made = [degraded_copy(clips, noises, np.random.default_rng(seed)) for seed in range(copies)]
    lessons = Lessons(*(np.concatenate([vars(each)[name] for each in made]) for name in vars(made[0])))
    heard = answers(clips)

    def report(step: int, loss: float) -> None:
        if step % 1000 == 0:
            click.echo(f"  step {step}: loss {loss:.3f}")

    for name, (hidden, share) in SIZES.items():
        click.echo(f"Training {name}.bin")
        write_atomically(out / f"{name}.bin", distil(lessons, heard, hidden, round(steps * share), report).section())


main()
