"""MicroPython's raw REPL, through mpremote."""

import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from phrasebox.device.ports import open_port, patience, write_seconds
from phrasebox.errors import PhraseboxError

GET_MICROPYTHON = "from micropython.org/download"

_REPL_SECONDS = 4  # outlasts a session that a killed `flash` left open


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
