"""Timing a recording on a board that has the firmware and the dictionary."""

import ast
import hashlib
from base64 import b64encode
from pathlib import Path
from typing import Any

from mpremote.transport_serial import SerialTransport

import phrasebox.engines.guest
from phrasebox.contents import DictionaryFile
from phrasebox.device.firmware import FOLDER
from phrasebox.device.installer import choose_board
from phrasebox.device.repl import raw_repl
from phrasebox.engines.engine import FRAME_BYTES
from phrasebox.engines.host import HostEngine
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import Board
from phrasebox.pace import Pace, pace

_GUEST = Path(phrasebox.engines.guest.__file__).with_name("stopwatch.py")
_ANSWER_SECONDS = 120  # loading checks and hashes the whole dictionary


def measure(port: str, file: DictionaryFile, frames: list[bytes], board_name: str | None) -> tuple[Board, Pace]:
    """Changes no file on the board, and restarts its firmware afterwards."""
    with raw_repl(port) as repl:
        try:
            board = choose_board(repl.eval("__import__('sys').implementation._machine"), board_name)
            if not repl.fs_isdir(FOLDER):
                raise PhraseboxError("The board has no firmware to time. Run `phrasebox install` first.")
            if _ask(repl, "load()", _GUEST.read_text("utf-8")) != hashlib.sha256(file.data).hexdigest():
                raise PhraseboxError(f'The board has not loaded "{file.path}". Send it with `phrasebox flash` first.')
            heap = _ask(repl, "start()")
            micros = [_ask(repl, f"push({b64encode(frame)!r})") for frame in frames]
            status, pieces, answer_micros = _ask(repl, f"finish({FRAME_BYTES})")
        finally:
            repl.exit_raw_repl()
            repl.serial.write(b"\x04")  # a soft reset, which runs main.py
    expected = HostEngine(file).answer(b"".join(frames))
    if (status, pieces) != (expected.status, expected.pieces):
        raise PhraseboxError(
            f"The board answered {status} {pieces}, and this computer {expected.status} {expected.pieces}. "
            "Run `phrasebox install` to update its firmware, and report this if they still differ."
        )
    cycles = board.hertz / 1e6
    return board, pace(status, [each * cycles for each in micros], answer_micros * cycles, board.hertz, heap)


def _ask(repl: SerialTransport, expression: str, definitions: str = "") -> Any:
    output, error = repl.exec_raw(f"{definitions}\nprint(repr({expression}))", timeout=_ANSWER_SECONDS)
    if error:
        cause = error.decode(errors="replace").strip().rpartition("\n")[2]
        raise PhraseboxError(f"The board could not be timed ({cause}). See what `phrasebox status` reports.")
    return ast.literal_eval(output.decode().splitlines()[-1])
