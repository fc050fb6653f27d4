"""`phrasebox record`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasebox.errors import PhraseboxError

if TYPE_CHECKING:
    from phrasebox.recording.shelf import Shelf


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, readable=False))
@click.option("--prompts", metavar="FILE", help="Phrases, patterns and word lists: a text file, or clinic or hotel.")
@click.option("--plan", is_flag=True, help="Only print the sentences that are still to be recorded.")
@click.option("--takes", type=click.IntRange(1, 9), default=1, show_default=True, help="How often each source is said.")
@click.option("--microphone", metavar="NAME", help="A part of its name, if it is not the computer's usual one.")
@click.option("--port", help="Use the microphone of the handheld on this serial port, not the computer's.")
def record(folder: Path, prompts: str | None, plan: bool, takes: int, microphone: str | None, port: str | None) -> None:
    """Record pairs of phrases into FOLDER, one by one.

    Each take is checked, played back, and saved once you keep it. Run the same command again to go on
    where you stopped. No recording is ever overwritten.
    """
    if plan and not prompts:
        raise click.UsageError("--plan needs --prompts.")
    if port and microphone:
        raise click.UsageError("Give --port or --microphone, not both.")

    from phrasebox.playback import play
    from phrasebox.recording.handheld import HandheldMicrophone
    from phrasebox.recording.microphone import ComputerMicrophone
    from phrasebox.recording.session import Session, missing_parts
    from phrasebox.recording.shelf import Shelf

    shelf = Shelf(folder)
    sentences = _planned(prompts, folder, shelf, takes) if prompts else []

    def remaining() -> list[str]:
        return [sentence for sentence in sentences if missing_parts(shelf, shelf.stem_of(sentence), takes)]

    if plan:
        for sentence in remaining():
            click.echo(sentence)
        return
    if not prompts or remaining():
        listener = HandheldMicrophone(port) if port else ComputerMicrophone(microphone)
        session = Session(shelf, listener, play, _Terminal(), takes)
        click.echo("The source is what the device will hear. The target is what it will say.")
        if prompts:
            session.record_sentences(sentences)
        else:
            session.record_freely()
    click.echo(f"\nPairs in {click.format_filename(folder)}: {shelf.count_pairs()}.")
    if left := len(remaining()):
        click.echo(f"Sentences left: {left}. Run the same command to go on.")
    elif shelf.count_pairs():
        click.echo(f"Next: phrasebox learn {shlex.quote(click.format_filename(folder))} -o book.pbd")


def _planned(name: str, folder: Path, shelf: Shelf, takes: int) -> list[str]:
    from phrasebox.corpus.limits import MOST_PAIRS
    from phrasebox.recording.planner import count_combinations, overlapping_lists, plan_sentences
    from phrasebox.recording.prompts import SHIPPED_LISTS, copy_shipped_list, read_prompts

    path = copy_shipped_list(name, folder) if name in SHIPPED_LISTS and not os.path.isfile(name) else Path(name)
    prompts = read_prompts(path)
    sentences = plan_sentences(prompts, shelf.recorded_labels())
    if len(sentences) * takes > MOST_PAIRS:
        raise PhraseboxError(f"{takes} takes of {len(sentences):,} sentences pass {MOST_PAIRS:,} pairs. Lower --takes.")
    combinations = count_combinations(prompts)
    click.echo(f"{click.format_filename(path)}: a plan of {len(sentences):,} sentences for {combinations:,}.", err=True)
    for one, other in overlapping_lists(prompts):
        click.echo(
            f"{{{one.name}}} and {{{other.name}}} share words, so the words of each may be accepted in the other's "
            "slots. Make them one list if that is right, or else reword one.",
            err=True,
        )
    return sentences


class _Terminal:
    def say(self, text: str) -> None:
        click.secho(text, bold=True)

    def warn(self, text: str) -> None:
        click.secho(f"  {text}", fg="yellow")

    def choose(self, question: str, choices: dict[str, str]) -> str:
        from phrasebox.recording.session import Stop

        keys = ", ".join(f"{key or 'Enter'}: {action}" for key, action in choices.items())
        while True:
            try:
                answer = click.prompt(f"  {question} ({keys})", "", show_default=False, prompt_suffix=" ")
            except click.Abort:  # Ctrl+C, or the end of the input
                raise Stop from None
            if (key := answer.strip().lower()) in choices:
                return key
