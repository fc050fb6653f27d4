"""`phrasebox install`."""

import sys

import click

from phrasebox.cli._handheld import agreed, port_option


def _parsed_pins(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, int]:
    try:
        return {name: int(number) for name, number in (text.split("=") for text in texts)}
    except ValueError:
        raise click.BadParameter("give a name and a GPIO number, as in button=14.") from None


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\rCopying {done}/{total}", err=True, nl=done == total)
    elif done == 1:
        click.echo(f"Copying {total} file{'s' * (total > 1)}...", err=True)


@click.command()
@port_option
@click.option("--board", help="The board file to use, when several fit the chip.")
@click.option("--volume", type=click.IntRange(0, 100), help="The speaker's volume in per cent. It starts at 100.")
@click.option("--pin", "pins", multiple=True, metavar="NAME=GPIO", callback=_parsed_pins, help="Move a wire.")
@click.option("-y", "--yes", is_flag=True, help="Set aside a main.py that is not Phrasebox's, without asking.")
def install(port: str | None, board: str | None, volume: int | None, pins: dict[str, int], yes: bool) -> None:
    """Put the firmware on a board, or change its pins and volume.

    The board needs MicroPython. Its dictionary and earlier settings are kept. It uses ulab if that proves faster.
    """
    from phrasebox.device.connection import connect
    from phrasebox.device.installer import SAVED_MAIN, install_firmware
    from phrasebox.device.ports import find_port

    port = port or find_port()
    question = f"The board has a main.py of its own. Rename it to {SAVED_MAIN} and go on?"
    changed = install_firmware(
        port,
        board_name=board,
        volume=volume,
        pins=pins,
        may_replace_main=lambda: agreed(question, yes),
        progress=_show_progress,
    )
    with connect(port) as connection:
        status = connection.status()
    click.echo(f"Firmware {status['firmware']} is running on {status['board']}; files changed: {changed}.")
    if "ulab" in (status["kernels"] or ""):
        click.echo("It uses the board's ulab, which was faster than its own kernels.")
    if status["error"]:
        click.echo(f"It reports an error:\n{status['error']}", err=True)
    if not status["sha256"]:
        click.echo("Next, send it a dictionary with `phrasebox flash`.")
