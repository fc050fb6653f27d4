"""Sending a dictionary to the handheld."""

import hashlib
import math
import struct
from collections.abc import Callable

from phrasebox.contents import DictionaryFile
from phrasebox.device.connection import Connection
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import board_names, load_board, ram_bytes
from phrasecore import dictionary, link

_BEGINNINGS = 4  # a board that restarts in mid-transfer must be told again what is coming


def send_dictionary(
    connection: Connection,
    file: DictionaryFile,
    *,
    may_erase: Callable[[], bool] = lambda: False,
    progress: Callable[[int], None] = lambda offset: None,
) -> int | None:
    """Returns how many bytes an earlier transfer had left on the board, or None if it has this dictionary already.

    `may_erase` is asked only when the old dictionary must go before the new one can come.
    """
    data = file.data
    digest = hashlib.sha256(data).digest()
    status = connection.status()
    if status["sha256"] == digest.hex():
        return None
    if status["board"] in board_names() and ram_bytes(file.open()) > load_board(status["board"]).heap:
        raise PhraseboxError(_explained(len(data), status["board"], link.NO_MEMORY, 0, ""))
    erase = False
    resumed_at = None
    for _ in range(_BEGINNINGS):
        try:
            offset = _offset(connection.request(link.BEGIN, struct.pack(link.BEGINNING, len(data), digest, erase)))
            resumed_at = offset if resumed_at is None else resumed_at
            progress(offset)
            while offset < len(data):
                payload = struct.pack(link.OFFSET, offset) + data[offset : offset + link.MOST_DATA]
                offset = _offset(connection.request(link.DATA, payload))
                progress(offset)
            connection.request(link.COMMIT, digest)
        except link.Refusal as refusal:
            if refusal.args[0] == link.NO_MEMORY:
                connection.await_restart()
                if connection.status()["sha256"] == digest.hex():
                    return resumed_at
            if refusal.args[0] == link.NO_ROOM_FOR_BOTH and may_erase():
                erase = True
            elif refusal.args[0] != link.NOT_BEGUN:
                raise PhraseboxError(_explained(len(data), status["board"], *refusal.args)) from None
        else:
            return resumed_at
    raise PhraseboxError("The board keeps restarting. Try another cable or USB socket, then flash again.")


def _offset(reply: bytes) -> int:
    return int.from_bytes(reply, "little")


def _explained(size: int, board: str, reason: int, room: int, detail: str) -> str:
    refit = f"Make one that fits with `phrasebox learn --board {board}`."
    if reason == link.NO_ROOM:
        return (
            f"The dictionary is too big for this board: it has {math.ceil(size / 1024):,} KB, and there is room for "
            f"{room // 1024:,} KB. {refit} Other files on the board also take room."
        )
    if reason == link.NO_MEMORY:
        return f"The dictionary is too big for this board's RAM. {refit}"
    if reason == link.NO_ROOM_FOR_BOTH:
        return "The board has no room for both dictionaries, and keeps its old one. Add --yes to erase that first."
    if reason == link.WRONG_HASH:
        return "The board's copy differs from the file, so it was thrown away. Flash again."
    if reason == link.UNUSABLE and detail == dictionary.NEWER:
        return "The dictionary is newer than the firmware. Run `phrasebox install`, then flash again."
    if reason == link.UNUSABLE:
        return "The firmware cannot use this dictionary. Run `phrasebox install` and `phrasebox learn` again."
    return f"The board failed: {detail or 'it did not understand'}. Run `phrasebox install`, then flash again."
