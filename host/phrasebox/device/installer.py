"""Putting the firmware on a board that has stock MicroPython, through mpremote."""

import hashlib
import json
import stat
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from mpremote.transport_serial import SerialTransport

from phrasebox.device.firmware import (
    FOLDER,
    IDENTITY,
    MAIN,
    SETTINGS,
    firmware_files,
    is_our_main,
    kernel_sets,
    with_kernels,
)
from phrasebox.device.race import has_ulab, ulab_wins
from phrasebox.device.repl import GET_MICROPYTHON, raw_repl
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import Board, board_names, load_board

LEAST_MICROPYTHON = (1, 25)
SAVED_MAIN = "main_before_phrasebox.py"

_MPY_FORMAT = (6, 3)  # what mpy-cross writes
_ARCHITECTURES = {2: "x64", 4: "armv6m", 5: "armv7m", 6: "armv7em", 7: "armv7emsp", 8: "armv7emdp", 10: "xtensawin"}


def install_firmware(
    port: str,
    *,
    board_name: str | None = None,
    volume: int | None = None,
    pins: Mapping[str, int] | None = None,
    may_replace_main: Callable[[], bool] = lambda: False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> int:
    """Leaves the board at the REPL, and returns how many files had to change. Earlier settings are kept.

    If the board has ulab, it is timed against the board's own kernels, and the faster is kept.
    """
    with raw_repl(port) as repl:
        repl.exec("import sys")
        facts = "(sys.implementation.version[:3], sys.implementation._machine, getattr(sys.implementation, '_mpy', 0))"
        version, machine, mpy = repl.eval(facts)
        board = choose_board(machine, board_name)
        architecture, ulab = native_architecture(version, mpy), has_ulab(repl)
        files = firmware_files(board, architecture, ulab=ulab)
        if volume is not None or pins:
            files = {SETTINGS: _settings(repl, board, volume, pins or {})} | files
        if repl.fs_exists(MAIN) and not is_our_main(bytes(repl.fs_readfile(MAIN))):
            if not may_replace_main():
                raise PhraseboxError(
                    f"The board has a {MAIN} of its own, so nothing was changed. "
                    f"Add --yes to install, and keep that file as {SAVED_MAIN}."
                )
            repl.exec(f"import os\nos.rename({MAIN!r}, {_unused_name(repl, SAVED_MAIN)!r})")
        if not ulab:
            return _synchronise(repl, files, progress)
        sets = kernel_sets(board, architecture)
        choices = [with_kernels(files, kernels) for kernels in sets]
        # The race needs the files in place. An earlier winner stays meanwhile, so that it is not written twice.
        earlier = _holds(repl, IDENTITY, choices[1][IDENTITY])
        changed = _synchronise(repl, choices[earlier], progress)
        winner = ulab_wins(repl, *sets)
        return changed + (_synchronise(repl, choices[winner], progress) if winner != earlier else 0)


def choose_board(machine: str, name: str | None) -> Board:
    """`machine` is MicroPython's own description, such as "Raspberry Pi Pico2 with RP2350"."""
    chip = machine.rpartition(" with ")[2].replace("-", "")
    boards = [load_board(name) for name in ([name] if name else board_names())]
    matches = [board for board in boards if board.chip == chip]
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = ", ".join(board.name for board in matches)
        raise PhraseboxError(f'"{machine}" could be any of {names}. Choose one with --board.')
    if name:
        raise PhraseboxError(f'This is "{machine}", but {name} has an {boards[0].chip}. Leave out --board.')
    raise PhraseboxError(f'No board file fits "{machine}". Use one of {", ".join(board_names())}, or add a file.')


def native_architecture(version: tuple[int, ...], mpy: int) -> str:
    """What to compile for, from `sys.implementation`."""
    found, least = (".".join(map(str, numbers)) for numbers in (version, LEAST_MICROPYTHON))
    if version < LEAST_MICROPYTHON:
        raise PhraseboxError(f"The board has MicroPython {found}. Put {least} or later on it, {GET_MICROPYTHON}.")
    architecture = _ARCHITECTURES.get(mpy >> 10 & 15)
    if (mpy & 255, mpy >> 8 & 3) != _MPY_FORMAT or not architecture:
        raise PhraseboxError(
            f"This build of MicroPython {found} cannot load the firmware's machine code. "
            f"Put the standard build of 1.29 on the board, {GET_MICROPYTHON}."
        )
    return architecture


def _settings(repl: SerialTransport, board: Board, volume: int | None, pins: Mapping[str, int]) -> bytes:
    try:
        settings: dict[str, Any] = dict(json.loads(repl.fs_readfile(SETTINGS)))
        settings["pins"] = {**settings.get("pins", {}), **pins}
    except FileNotFoundError, TypeError, ValueError:
        settings = {"pins": dict(pins)}
    board.check_pins(settings["pins"])
    return json.dumps(settings if volume is None else settings | {"volume": volume}).encode()


def _unused_name(repl: SerialTransport, name: str) -> str:
    return _unused_name(repl, f"_{name}") if repl.fs_exists(name) else name


def _synchronise(repl: SerialTransport, files: dict[str, bytes], progress: Callable[[int, int], None]) -> int:
    stale = [path for path in _files_in(repl, FOLDER) if path not in files]
    changed = [path for path, content in files.items() if not _holds(repl, path, content)]
    # Half a firmware must never start, so main.py goes first and comes back last.
    if stale or set(changed) - {SETTINGS, MAIN}:
        stale = [MAIN, *stale] if repl.fs_exists(MAIN) else stale
        changed = list(dict.fromkeys([*changed, MAIN]))
    for path in stale:
        repl.fs_rmfile(path)
    for folder in sorted({str(folder) for path in changed for folder in PurePosixPath(path).parents[:-1]}):
        if not repl.fs_isdir(folder):
            repl.fs_mkdir(folder)
    for done, path in enumerate(changed, 1):
        repl.fs_writefile(path, files[path], chunk_size=1024)
        if not _holds(repl, path, files[path]):
            raise PhraseboxError(f'"{path}" reads back wrong from the board. Run `phrasebox install` again.')
        progress(done, len(changed))
    return len(changed)


def _holds(repl: SerialTransport, path: str, content: bytes) -> bool:
    return repl.fs_exists(path) and repl.fs_hashfile(path, "sha256") == hashlib.sha256(content).digest()


def _files_in(repl: SerialTransport, folder: str) -> Iterator[str]:
    for entry in repl.fs_listdir(folder) if repl.fs_isdir(folder) else ():
        path = f"{folder}/{entry.name}"
        yield from _files_in(repl, path) if stat.S_ISDIR(entry.st_mode) else [path]
