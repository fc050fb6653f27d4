"""Real littlefs on the simulated flash, for CPython, with the calls of MicroPython's `os` that we need."""

import errno
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from littlefs import LittleFS, LittleFSError, UserContext, lfs

from phrasebox.simulator.clock import Halt
from phrasebox.simulator.flash import BLOCK_BYTES, PROGRAM_BYTES, Flash

_IO_ERROR = -errno.EIO
_FLAG: Any = lfs.LFSFileFlag  # its stub lacks the members
_MODES = {
    "r": _FLAG.rdonly,
    "w": _FLAG.wronly | _FLAG.creat | _FLAG.trunc,
    "a": _FLAG.wronly | _FLAG.creat | _FLAG.append,
}


class _Blocks(UserContext):
    """An exception cannot pass through littlefs's C, so Halt becomes an error code here and is raised again outside."""

    def __init__(self, flash: Flash) -> None:
        self._flash = flash

    def read(self, cfg: Any, block: int, off: int, size: int) -> bytearray:
        return bytearray(self._flash.read(block * BLOCK_BYTES + off, size))

    def prog(self, cfg: Any, block: int, off: int, data: bytes) -> int:
        with suppress(Halt):
            self._flash.program(block * BLOCK_BYTES + off, data)
            return 0
        return _IO_ERROR

    def erase(self, cfg: Any, block: int) -> int:
        with suppress(Halt):
            self._flash.erase(block)
            return 0
        return _IO_ERROR


class Files:
    def __init__(self, flash: Flash, check_power: Callable[[], None] = lambda: None) -> None:
        """As a board does, formats flash that does not mount. The sizes are those that MicroPython uses on rp2."""
        self._check_power = check_power
        sizes = {"read_size": 32, "prog_size": PROGRAM_BYTES, "cache_size": 4 * PROGRAM_BYTES, "lookahead_size": 32}
        geometry = {"block_size": BLOCK_BYTES, "block_count": flash.blocks, "block_cycles": 100}
        options: dict[str, Any] = geometry | sizes
        self.littlefs = self.call(lambda: LittleFS(_Blocks(flash), **options))

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        self._check_power()
        try:
            return function(*arguments)
        except LittleFSError as error:
            raise OSError(-error.code, errno.errorcode.get(-error.code, error.name)) from None
        finally:
            self._check_power()

    def open(self, path: str, mode: str = "r") -> File:
        return File(self, path, mode)

    def stat(self, path: str) -> tuple[int, ...]:
        found = self.call(self.littlefs.stat, path)
        kind, size = (stat.S_IFDIR, 0) if found.type == lfs.LFSStat.TYPE_DIR else (stat.S_IFREG, found.size)
        return kind, 0, 0, 0, 0, 0, size, 0, 0, 0

    def statvfs(self, path: str) -> tuple[int, ...]:
        blocks = self.littlefs.block_count
        free = blocks - self.call(lambda: self.littlefs.used_block_count)
        return BLOCK_BYTES, BLOCK_BYTES, blocks, free, free, 0, 0, 0, 0, 255

    def listdir(self, path: str = "/") -> list[str]:
        return self.call(self.littlefs.listdir, path)

    def ilistdir(self, path: str = "/") -> list[tuple[str, int, int, int]]:
        found = {name: self.stat(f"{path}/{name}") for name in self.listdir(path)}
        return [(name, facts[0], 0, facts[6]) for name, facts in found.items()]

    def mkdir(self, path: str) -> None:
        self.call(lfs.mkdir, self.littlefs.fs, path)

    def remove(self, path: str) -> None:
        self.call(lfs.remove, self.littlefs.fs, path)

    def rename(self, old: str, new: str) -> None:
        self.call(self.littlefs.rename, old, new)


class File:
    """Unlike littlefs-python's own, it writes nothing when it is collected, which may be after a power cut."""

    def __init__(self, files: Files, path: str, mode: str) -> None:
        self._files = files
        self._binary = "b" in mode
        self._handle = files.call(lfs.file_open, files.littlefs.fs, path, _MODES[mode[0]])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, count: int = -1) -> Any:
        data = self._call(lfs.file_read, self._call(lfs.file_size) if count < 0 else count)
        return data if self._binary else data.decode()

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer).cast("B")
        data = self._call(lfs.file_read, len(view))
        view[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        return self._call(lfs.file_write, data.encode() if isinstance(data, str) else bytes(data))

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._call(lfs.file_seek, offset, whence)

    def flush(self) -> None:
        self._call(lfs.file_sync)

    def close(self) -> None:
        if self._handle is not None:
            try:
                self._call(lfs.file_close)
            finally:
                self._handle = None

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        if self._handle is None:
            raise ValueError("the file is closed")
        return self._files.call(function, self._files.littlefs.fs, self._handle, *arguments)
