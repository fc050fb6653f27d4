"""`phrasebox simulate`."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from phrasebox.errors import PhraseboxError
from phrasebox.hardware import DEFAULT_BOARD

if TYPE_CHECKING:
    from phrasebox.simulator.serial_port import SerialPort

_HELP = """\
  FILE    hold the button and speak a sound file
  Enter   hold the button and speak into this computer's microphone
  tap     tap the button
  switch  use the other button from now on
  quit    stop the simulator"""


@click.command()
@click.option("--state", required=True, type=click.Path(path_type=Path), help="The folder that keeps the flash.")
@click.option("--board", default=DEFAULT_BOARD, show_default=True, help="The board to simulate.")
@click.option(
    "--engine",
    type=click.Choice(["host", "firmware"]),
    default="host",
    show_default=True,
    help="Run the firmware in this Python, or in real MicroPython.",
)
def simulate(state: Path, board: str, engine: Literal["host", "firmware"]) -> None:
    """Run the firmware against models of a board, until stopped.

    The first line names a port for `flash` and `status`. In a terminal, you can also speak to it.
    """
    if os.name != "posix":
        raise PhraseboxError("The simulator's port needs Linux or macOS. On Windows, run it in WSL.")
    from phrasebox.simulator import Simulator
    from phrasebox.simulator.serial_port import SerialPort

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt, click.Abort),
        Simulator(state, board, engine=engine) as simulator,
        SerialPort(simulator) as port,
    ):
        click.echo(f"port: {port.name}")
        if _has_terminal():
            _converse(port, state / "played.wav")
        else:
            port.wait_for_failure()


def _has_terminal() -> bool:
    """A background job has none: reading would suspend it."""
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:  # not our controlling terminal, so there is no job control either
        return True


def _converse(port: SerialPort, saved: Path) -> None:
    click.echo(_HELP)
    button = 0
    while (command := _prompt(f"button {button + 1}> ")) != "quit":
        if command == "switch":
            button = 1 - button
            continue
        try:
            _press(port, command, button, saved)
        except PhraseboxError as error:
            click.echo(error, err=True)


def _prompt(text: str) -> str:
    return click.prompt(text, default="", show_default=False, prompt_suffix="").strip()


def _press(port: SerialPort, command: str, button: int, saved: Path) -> None:
    from phrasebox.corpus.audio import wav_bytes
    from phrasebox.files import write_atomically
    from phrasebox.playback import play
    from phrasebox.recording.microphone import ComputerMicrophone

    heard = None if command else ComputerMicrophone().record(lambda: _prompt("Speak, then press Enter."))
    with port.paused() as simulator:
        simulator.printed()
        if command == "tap":
            samples = simulator.tap(button)
        else:
            samples = simulator.ask(os.path.expanduser(command.strip("'\"")) if heard is None else heard, button)
        outcome = ", ".join(simulator.printed()).replace("_", " ")
    if not outcome:
        raise PhraseboxError("The firmware did not answer. If it was stopped, `phrasebox status` starts it again.")
    write_atomically(saved, wav_bytes(samples))
    click.echo(f"{outcome}: {click.format_filename(saved)}")
    play(saved.read_bytes())
