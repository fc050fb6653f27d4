"""What the commands for the handheld share."""

import sys

import click

port_option = click.option("--port", help="The board's serial port. Needed only when several are plugged in.")


def agreed(question: str, yes: bool) -> bool:
    """With nobody to answer, the answer is no."""
    try:
        return yes or (sys.stdin is not None and click.confirm(question, err=True))
    except click.Abort:
        click.echo(err=True)
        return False
