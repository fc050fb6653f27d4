"""`phrasebox translate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from phrasebox.cli._handheld import agreed
from phrasebox.engines import ENGINES, EngineName
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import DEFAULT_BOARD
from phrasebox.outputs import check_outputs, clear_outputs, names_in

if TYPE_CHECKING:
    from phrasebox.phrasebook import Translation

_TRANSLATED, _REFUSED, _FAILED = 0, 1, 2
_REFUSALS = {
    "unknown": "unknown: no rule explains this speech. Say it again, or teach it.",
    "silence": "silence: no speech was heard.",
    "too_long": "too long: say one phrase of 15 s at most.",
}


@click.command()
@click.argument("book", type=click.Path(path_type=Path, readable=False))
@click.argument("speech", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The WAV file for one input's translation.")
@click.option("--out-dir", type=click.Path(path_type=Path), help="A folder for translations, named after the inputs.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each input.")
@click.option("--play", is_flag=True, help="Play each translation. A dictionary that confirms asks first.")
@click.option("--reverse", is_flag=True, help="Translate from the target language, with a two-way dictionary.")
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default="host",
    show_default=True,
    help="Run here, in real MicroPython, or on real ulab. The answers are the same.",
)
@click.option("--board", default=DEFAULT_BOARD, show_default=True, help="Whose heap --engine firmware gets, or none.")
def translate(
    book: Path,
    speech: tuple[str, ...],
    output: Path | None,
    out_dir: Path | None,
    as_json: bool,
    play: bool,
    reverse: bool,
    engine: EngineName,
    board: str,
) -> None:
    """Translate recordings of speech with a dictionary.

    Exits with 0 if all were translated, 1 if any was refused, and 2 on an error.
    An input that is not translated leaves no output file, even from an earlier run.
    """
    inputs = [Path(name) for name in speech]
    outputs = _outputs(inputs, output, out_dir)
    check_outputs(outputs, [book, *inputs])

    from phrasebox.phrasebook import Phrasebook

    worst = _TRANSLATED
    with Phrasebook(book, engine=engine, board=None if board == "none" else board) as phrasebook:
        if reverse:
            phrasebook.check_reverse()
        clear_outputs(outputs)
        for place, name in enumerate(speech):
            try:
                translation = phrasebook.translate(name, reverse=reverse)
                saved = outputs[place] if outputs and translation.translated else None
                if saved:
                    translation.save(saved)
            except PhraseboxError as error:
                worst = _FAILED
                click.echo(f"Error: {error}", err=True)
                if as_json:
                    click.echo(json.dumps({"input": name, "status": "error", "error": str(error)}))
                continue
            click.echo((_json_line if as_json else _text_line)(name, translation, saved))
            if not translation.translated:
                worst = max(worst, _REFUSED)
            elif play:
                _play(translation)
    if not (outputs or play or as_json) and worst == _TRANSLATED:
        click.echo("To hear it, add --play. To keep it, add -o or --out-dir.", err=True)
    raise click.exceptions.Exit(worst)


def _play(translation: Translation) -> None:
    if translation.echo:
        translation.echo.play()
        if not agreed("Is that what was said?", yes=False):
            click.echo("Not confirmed, so the translation was not played.", err=True)
            return
    translation.play()


def _outputs(inputs: list[Path], output: Path | None, out_dir: Path | None) -> list[Path]:
    if output and out_dir:
        raise click.UsageError("Give -o or --out-dir, not both.")
    if output and len(inputs) > 1:
        raise click.UsageError(f"-o takes one translation, but there are {len(inputs)} inputs. Use --out-dir.")
    return names_in(out_dir, inputs) if out_dir else [output] if output else []


def _json_line(name: str, translation: Translation, saved: Path | None) -> str:
    line: dict[str, object] = {"input": name, "status": translation.status}
    if saved:
        line["output"] = str(saved)
    if translation.translated:
        line["pieces"] = [asdict(piece) for piece in translation.pieces]
    if translation.echo:
        line["echo"] = [asdict(piece) for piece in translation.echo.pieces]
    return json.dumps(line)


def _pieces(translation: Translation) -> str:
    return " + ".join(f"{piece.recording} {piece.start:.2f}-{piece.end:.2f} s" for piece in translation.pieces)


def _text_line(name: str, translation: Translation, saved: Path | None) -> str:
    if not translation.translated:
        return f"{click.format_filename(name)}: {_REFUSALS[translation.status]}"
    echo = f"understood as ({_pieces(translation.echo)}), " if translation.echo else ""
    return click.format_filename(f"{name}: {echo}translated{f' to {saved}' if saved else ''} ({_pieces(translation)})")
