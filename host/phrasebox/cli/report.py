"""`phrasebox report`."""

from pathlib import Path
from typing import Any

import click

from phrasebox.cli._learning import corrections_option, progress_bar


@click.command()
@click.argument("pairs", type=click.Path(path_type=Path))
@click.argument("book", type=click.Path(path_type=Path, readable=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="report.html",
    show_default=True,
    help="The page to write.",
)
@click.option("--combinations", default=60, metavar="N", show_default=True, help="The most new sentences to list.")
@corrections_option
def report(pairs: Path, book: Path, output: Path, **options: Any) -> None:
    """Make a page on which to hear BOOK's rules and mark wrong ones.

    PAIRS are the recordings that BOOK was learnt from. The page needs no network. It holds both speakers' voices.
    """
    from phrasebox.report.writing import write_report

    with progress_bar() as progress:
        written = write_report(pairs, book, output, progress=progress, **options)
    for warning in written.warnings:
        click.secho(warning, err=True, fg="yellow")
    click.echo(f"Wrote {click.format_filename(written.page)}. Open it in a web browser, with the interpreter.")
    if written.audio:
        click.echo(f"Its sounds are in {click.format_filename(written.audio)}. Keep the two together.")
