"""The flash chip, as a file of erase blocks."""

import os
from collections.abc import Callable
from pathlib import Path

from phrasebox.simulator.clock import Clock

BLOCK_BYTES = 4096
PROGRAM_BYTES = 256
ERASED = b"\xff"


class Flash:
    def __init__(self, clock: Clock, path: Path, before_write: Callable[[], None]) -> None:
        self.blocks = path.stat().st_size // BLOCK_BYTES
        self.erase_seconds = 0.0
        self.writes = 0  # erases and programs so far
        self.power_fails_at: int | None = None  # the write that is only begun
        self._clock = clock
        self._before_write = before_write
        self._file = path.open("r+b", buffering=0)

    def close(self) -> None:
        self._file.close()

    def read(self, address: int, count: int) -> bytes:
        self._file.seek(address, os.SEEK_SET)
        return self._file.read(count)

    def program(self, address: int, data: bytes) -> None:
        """Programming can only clear bits."""
        old = self.read(address, len(data))
        self._write(address, (int.from_bytes(old) & int.from_bytes(data)).to_bytes(len(data)))

    def erase(self, block: int) -> None:
        self._write(block * BLOCK_BYTES, ERASED * BLOCK_BYTES)
        if self.erase_seconds:
            self._clock.sleep(self.erase_seconds)

    def _write(self, address: int, data: bytes) -> None:
        self._clock.check()
        self._before_write()
        fails = self.writes == self.power_fails_at
        self.writes += 1
        self._file.seek(address, os.SEEK_SET)
        self._file.write(data[: len(data) // 16] if fails else data)
        if fails:
            self._clock.halt()
