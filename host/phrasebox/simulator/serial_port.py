"""The simulator in real time, behind a pty that stands for the board's USB port."""

import os
import select
import threading
import time
import tty
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Self

from phrasebox.simulator.simulator import Simulator

_IDLE_SECONDS = 0.02
_BUSY_SECONDS = 0.001
_LONGEST_STEP = 0.1  # after the computer was held up, the board does not race to catch up


class SerialPort:
    """Inside its `with`, a thread runs the simulator. Use the simulator only through `paused`."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._turn = threading.Lock()
        self._closing = False

    def __enter__(self) -> Self:
        # Holding the far end open keeps the pty alive between the programs that use it.
        self._near, self._far = os.openpty()
        os.fchmod(self._far, 0o600)
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.name = os.ttyname(self._far)
        self._thread = ThreadPoolExecutor(1)
        self._running = self._thread.submit(self._run)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._thread.shutdown()
        os.close(self._near)
        os.close(self._far)

    @contextmanager
    def paused(self) -> Iterator[Simulator]:
        if self._running.done():
            self.wait_for_failure()
        with self._turn:
            yield self._simulator

    def wait_for_failure(self) -> None:
        self._running.result()

    def _run(self) -> None:
        line = self._simulator.circuit.line
        stepped_at = used_at = time.monotonic()
        while not self._closing:
            pause = _BUSY_SECONDS if stepped_at - used_at < 0.5 else _IDLE_SECONDS
            readable, _, _ = select.select([self._near], [], [], pause)
            now = time.monotonic()
            with self._turn:
                self._simulator.wait(min(now - stepped_at, _LONGEST_STEP))
                stepped_at = now
                if readable:
                    line.send_to_board(os.read(self._near, 1 << 16))
                    used_at = now
                if line.to_host:
                    with suppress(BlockingIOError):  # like a board, it drops what nobody reads
                        os.write(self._near, line.to_host)
                    line.to_host.clear()
