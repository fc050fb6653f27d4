"""The simulator's folder: one image of the board's file system, with the firmware already in it."""

from pathlib import Path, PurePosixPath

from filelock import BaseFileLock, FileLock, Timeout

from phrasebox.device.firmware import FOLDER, MAIN, firmware_files, is_our_main
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically
from phrasebox.hardware import Board
from phrasebox.simulator.files import Files
from phrasebox.simulator.flash import ERASED

IMAGE = "flash.bin"


def claim(folder: Path, board: Board) -> BaseFileLock:
    """Make the folder and its image if need be, and keep other simulators out until the lock is released."""
    image = folder / IMAGE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "lock", thread_local=False)
        lock.acquire(timeout=0)
    except Timeout:
        raise PhraseboxError(f'Another simulator is using "{folder}". Stop it, or choose another folder.') from None
    except OSError as error:
        raise PhraseboxError(f'Cannot keep state in "{folder}": {error.strerror}. Choose another folder.') from None
    if not image.exists():
        write_atomically(image, ERASED * board.file_system)
    if image.stat().st_size != board.file_system:
        lock.release()
        raise PhraseboxError(f'"{image}" is not the flash of a {board.name}. Give its --board, or another folder.')
    return lock


def read_file(files: Files, path: str) -> bytes | None:
    try:
        with files.open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def preinstall(files: Files, board: Board) -> None:
    """As source, which any MicroPython can run. Someone's own main.py is left alone."""
    wanted = firmware_files(board, None)
    main = read_file(files, MAIN)
    if main is not None and not is_our_main(main):
        del wanted[MAIN]
    if all(read_file(files, path) == content for path, content in wanted.items()):
        return
    try:
        if FOLDER in files.listdir():
            files.call(files.littlefs.remove, FOLDER, True)
        for path, content in wanted.items():
            files.call(files.littlefs.makedirs, str(PurePosixPath("/", path).parent), True)
            with files.open(path, "wb") as file:
                file.write(content)
    except OSError:
        raise PhraseboxError("The simulated flash has no room for the firmware. Choose a new --state folder.") from None
