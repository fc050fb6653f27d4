"""Finding a board's serial port, and opening it."""

import errno
import os

import serial
from serial.tools import list_ports

from phrasebox.errors import PhraseboxError

_READ_SECONDS = 0.05
_WRITE_SECONDS = 10

_BOARD_MAKERS = {0x2E8A, 0x303A, 0xF055}  # Raspberry Pi, Espressif, MicroPython
_BRIDGE_MAKERS = {0x0403, 0x10C4, 0x1A86}  # FTDI, Silicon Labs and WCH, whose chips are also in much else


def patience() -> int:
    """How many times longer than usual to wait for an answer, since an emulated board is that much slower."""
    text = os.environ.get("PHRASEBOX_PATIENCE", "1")
    if not text.isdecimal() or not 1 <= int(text) <= 10_000:
        raise PhraseboxError(f'PHRASEBOX_PATIENCE is "{text}". Set it to a whole number from 1 to 10000, or unset it.')
    return int(text)


def write_seconds() -> int:
    return _WRITE_SECONDS * patience()


def find_port() -> str:
    ports = list_ports.comports()
    for makers in (_BOARD_MAKERS, _BRIDGE_MAKERS):
        names = sorted(port.device for port in ports if port.vid in makers)
        if len(names) == 1:
            return names[0]
        if names:
            raise PhraseboxError(f"There are {len(names)} boards: {', '.join(names)}. Choose one with --port.")
    raise PhraseboxError(
        "No board was found. Plug it in with a USB cable that carries data, or name its port with --port. "
        "A new board needs MicroPython first, from micropython.org/download."
    )


def open_port(name: str) -> serial.Serial:
    """DTR and RTS are left as the system sets them: toggling them can drop an ESP32-S3 into its bootloader."""
    try:
        return serial.Serial(name, 115200, timeout=_READ_SECONDS, write_timeout=write_seconds(), exclusive=True)
    except (OSError, ValueError) as error:
        raise PhraseboxError(_why_not(name, error)) from None


def _why_not(name: str, error: Exception) -> str:
    code = getattr(error, "errno", None)
    # Windows gives no code, and says "denied" of a port that is in use.
    if code in (errno.EBUSY, errno.EAGAIN) or (os.name == "nt" and "PermissionError" in str(error)):
        return f'"{name}" is busy. Close the program that has it open, such as Thonny or mpremote.'
    if code in (errno.EACCES, errno.EPERM):
        return (
            f'You have no permission to open "{name}". Join the group that owns it, '
            "with `sudo usermod -aG dialout $USER` on most systems, then log in again."
        )
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        return f'There is no port "{name}". Plug the board in, or leave out --port to look for it.'
    return f'"{name}" does not open as a serial port. Check the name, or leave out --port to look for the board.'
