"""Timing a recording on a board that has the firmware and the dictionary."""

import hashlib
from base64 import b64encode

from phrasebox.contents import DictionaryFile
from phrasebox.device.firmware import FOLDER
from phrasebox.device.installer import choose_board
from phrasebox.device.repl import ask, guest_source, raw_repl
from phrasebox.emulation.cores import CORES
from phrasebox.engines.engine import FRAME_BYTES
from phrasebox.engines.host import HostEngine
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import Board
from phrasebox.pace import FRAME_SECONDS, Pace, pace


def measure(port: str, file: DictionaryFile, frames: list[bytes], board_name: str | None) -> tuple[Board, Pace]:
    """Changes no file on the board, and restarts its firmware afterwards."""
    with raw_repl(port) as repl:
        try:
            board = choose_board(repl.eval("__import__('sys').implementation._machine"), board_name)
            if not repl.fs_isdir(FOLDER):
                raise PhraseboxError("The board has no firmware to time. Run `phrasebox install` first.")
            if ask(repl, "load()", guest_source("stopwatch")) != hashlib.sha256(file.data).hexdigest():
                raise PhraseboxError(f'The board has not loaded "{file.path}". Send it with `phrasebox flash` first.')
            heap = ask(repl, "start()")
            micros = [ask(repl, f"push({b64encode(frame)!r})") for frame in frames]
            status, pieces, answer_micros = ask(repl, f"finish({FRAME_BYTES})")
        finally:
            repl.exit_raw_repl()
            repl.serial.write(b"\x04")  # a soft reset, which runs main.py
    expected = HostEngine(file).answer(b"".join(frames))
    if (status, pieces) != (expected.status, expected.pieces):
        raise PhraseboxError(
            f"The board answered {status} {pieces}, and this computer {expected.status} {expected.pieces}. "
            "Run `phrasebox install` to update its firmware, and report this if they still differ."
        )
    # The clock saw the interrupt only while the board was busy, but it also runs for the rest of each frame.
    interrupt = CORES[board.architecture].interrupt
    cycles = [each * (board.hertz - interrupt / FRAME_SECONDS) / 1e6 + interrupt for each in micros]
    return board, pace(status, cycles, answer_micros * board.hertz / 1e6, board.hertz, heap)
