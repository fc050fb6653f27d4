"""`phrasebox demo`."""

from pathlib import Path

import click

from phrasebox.cli.learn import learn_with_progress
from phrasebox.files import make_folder, write_atomically
from phrasebox.hardware import DEFAULT_BOARD

HOTEL = Path(__file__).parents[1] / "hotel"
TRIALS = {
    "new": (
        "new-i-need-a-taxi-to-the-bank-at-seven-oclock",
        'Never recorded: "I need a taxi to the bank at seven o\'clock"',
    ),
    "unknown": ("unknown-1", "Never taught: a sentence that the phrasebook does not have"),
}


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default="phrasebox-demo")
def demo(folder: Path) -> None:
    """Learn a Japanese-English hotel phrasebook, and try it.

    The dictionary and the audio go in FOLDER, which is phrasebox-demo unless you name another.
    """
    from phrasebox.corpus.audio import read_audio, wav_bytes
    from phrasebox.phrasebook import MOST_SECONDS, Phrasebook

    make_folder(folder)
    click.echo("Learning from synthetic Japanese and English speech, with no text.")
    learn_with_progress(HOTEL / "pairs.csv", folder / "hotel.pbd", DEFAULT_BOARD)
    with Phrasebook(folder / "hotel.pbd") as book:
        for name, (recording, caption) in TRIALS.items():
            question, answer = folder / f"{name}-japanese.wav", folder / f"{name}-english.wav"
            write_atomically(question, wav_bytes(read_audio(HOTEL / "spoken" / f"{recording}.opus", MOST_SECONDS)))
            translation = book.translate(question)
            click.echo(f"\n{caption}\n  Heard      {question}")
            if translation.translated:
                translation.save(answer)
                click.echo(f"  Said       {answer}, joined from {len(translation.pieces)} pieces")
            else:
                click.echo(f"  Refused    {translation.status}")
