"""Simulated time. The firmware has a thread of its own, but it and its driver only ever run in turn."""

import math
import threading
from collections.abc import Callable

NEVER = math.inf


class Halt(BaseException):
    """Unwinds the firmware. Every later call of a model raises it again, so no `finally` can reach the hardware."""


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        self.halted = False
        self._limit = 0.0
        self._reached: Callable[[], bool] = bool
        self._boards_turn = threading.Semaphore(0)
        self._drivers_turn = threading.Semaphore(0)
        self._board: threading.Thread | None = None
        self._failure: Exception | None = None

    @property
    def running(self) -> bool:
        return self._board is not None

    # For the driver.

    def start(self, program: Callable[[], None]) -> None:
        self._board = threading.Thread(target=self._live, args=(program,), daemon=True)
        self._board.start()

    def run(self, seconds: float, until: Callable[[], bool] = bool) -> None:
        """Raises whatever ended the program, other than Halt."""
        self._limit, self._reached = self.now + seconds, until
        if self._board:
            self._boards_turn.release()
            try:
                self._drivers_turn.acquire()
            except BaseException:  # Ctrl-C: the board must be at rest before the driver touches it
                self._limit = 0
                self._drivers_turn.acquire(timeout=5)
                raise
        if not self._board and not until():
            self.now = max(self.now, self._limit)
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def stop(self) -> None:
        self.halted = self.running
        self.run(0)

    # For the firmware's thread.

    def check(self) -> None:
        if self.halted:
            raise Halt

    def halt(self, failure: Exception | None = None) -> None:
        self.halted, self._failure = True, failure
        raise Halt

    def sleep(self, seconds: float) -> None:
        end = self.now + seconds
        self.wait(lambda: end)

    def wait(self, due: Callable[[], float]) -> None:
        """`due` is asked again after each turn of the driver, and may be infinite."""
        self.check()
        while (end := due()) > self.now:
            if self.now >= self._limit or self._reached():
                self._drivers_turn.release()
                self._boards_turn.acquire()
                self.check()
            else:
                self.now = min(end, self._limit)

    def _live(self, program: Callable[[], None]) -> None:
        self._boards_turn.acquire()
        try:
            program()
        except Halt:
            pass
        except Exception as failure:
            self._failure = failure
        finally:
            self._board, self.halted = None, False
            self._drivers_turn.release()
