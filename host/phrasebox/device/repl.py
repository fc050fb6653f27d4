"""MicroPython's raw REPL, through mpremote."""

import ast
import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

import phrasebox.engines.guest
from phrasebox.device.ports import open_port, patience, write_seconds
from phrasebox.errors import PhraseboxError

GET_MICROPYTHON = "from micropython.org/download"

_REPL_SECONDS = 4  # outlasts a session that a killed `flash` left open
_ANSWER_SECONDS = 120  # loading checks and hashes the whole dictionary


class BoardFailed(PhraseboxError):
    """The code that was sent to the board raised an exception there."""


@contextmanager
def raw_repl(port: str) -> Iterator[SerialTransport]:
    """Stops whatever runs on the board. Afterwards the board is left at the REPL."""
    open_port(port).close()  # mpremote does not say why a port will not open
    try:
        repl = SerialTransport(port, timeout=1)
        with repl.serial:
            repl.serial.write_timeout = write_seconds()
            _interrupt(repl)
            repl.serial.timeout = write_seconds()
            try:
                yield repl
            finally:
                repl.exit_raw_repl()
    except (OSError, TransportError) as error:
        if getattr(error, "errno", None) == errno.ENOSPC or "OSError: 28" in str(error):
            raise PhraseboxError(
                "The board's flash is full. Remove a file with `mpremote rm`, then run this again."
            ) from None
        cause = str(error).strip().rpartition("\n")[2]
        raise PhraseboxError(
            f'The board on "{port}" broke off ({cause}). Plug it in again and repeat the command.'
        ) from None


def guest_source(name: str) -> str:
    return Path(phrasebox.engines.guest.__file__).with_name(f"{name}.py").read_text("utf-8")


def ask(repl: SerialTransport, expression: str, definitions: str = "") -> Any:
    """The value of an expression on the board, after any definitions have run there."""
    seconds = _ANSWER_SECONDS * patience()
    output, error = repl.exec_raw(f"{definitions}\nprint(repr({expression}))", timeout=seconds)
    if error:
        cause = error.decode(errors="replace").strip().rpartition("\n")[2]
        raise BoardFailed(f"The board could not be timed ({cause}). See what `phrasebox status` reports.")
    return ast.literal_eval(output.decode().splitlines()[-1])


def _interrupt(repl: SerialTransport) -> None:
    """The soft reset also stops any I2S that a program left running, which must not meet a flash write."""
    for _ in range(2):
        try:
            with redirect_stdout(io.StringIO()):  # mpremote prints what it got instead of a prompt
                repl.enter_raw_repl(soft_reset=True, timeout_overall=_REPL_SECONDS * patience())
        except TransportError:
            continue
        return
    raise PhraseboxError(
        f'MicroPython does not answer on "{repl.device_name}". Put it on the board, {GET_MICROPYTHON}.'
    )
