"""`phrasebox flash`."""

from pathlib import Path

import click

from phrasebox.cli._handheld import agreed, port_option

_QUESTION = (
    "The board has no room for both dictionaries. If this transfer breaks off, it will have none until you "
    "flash again. Erase the old one?"
)


@click.command()
@click.argument("book", type=click.Path(path_type=Path, readable=False))
@port_option
@click.option("-y", "--yes", is_flag=True, help="Erase the old dictionary first if there is no room for both.")
def flash(book: Path, port: str | None, yes: bool) -> None:
    """Send a dictionary to the handheld.

    The old one stays in use until the new one is whole and checked. A transfer that broke off is resumed.
    """
    from rich import progress
    from rich.console import Console

    from phrasebox.contents import DictionaryFile
    from phrasebox.device.connection import connect
    from phrasebox.device.transfer import send_dictionary

    file = DictionaryFile(book)
    columns = progress.BarColumn(), progress.DownloadColumn(binary_units=True), progress.TimeRemainingColumn()
    bar = progress.Progress("Sending", *columns, console=Console(stderr=True))
    task = bar.add_task("", total=len(file.data))

    def show(offset: int) -> None:
        bar.start()  # only now, so that it does not draw over the question
        bar.update(task, completed=offset)

    try:
        with connect(port) as connection:
            resumed_at = send_dictionary(connection, file, may_erase=lambda: agreed(_QUESTION, yes), progress=show)
    finally:
        if bar.live.is_started:
            bar.stop()
    name = click.format_filename(book)
    if resumed_at is None:
        click.echo(f"The board already has {name}.")
    else:
        resumed = f", resumed at {resumed_at // 1024:,} KB" if resumed_at else ""
        click.echo(f"Flashed and verified {name} ({len(file.data) // 1024:,} KB{resumed}).")
