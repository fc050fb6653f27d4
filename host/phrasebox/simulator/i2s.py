"""MicroPython's blocking I2S, with the faults that it has on rp2, and the DMA that can read in its place."""

import numpy as np

from phrasebox.simulator.clock import Clock
from phrasebox.simulator.sound import Inmp441, Track
from phrasecore.features import RATE

_HELD_BACK = 64  # samples: the driver moves 128 bytes at a time


def sample_at(clock: Clock) -> int:
    return int(clock.now * RATE + 1e-3)


class Receiver:
    def __init__(self, clock: Clock, room: Track, speaker: Track) -> None:
        self.microphone = Inmp441()
        self.echo = 32.0  # brings the speaker's sound back as loud as speech
        self.running = False
        self.dropped = 0  # samples lost to a full buffer
        self._clock = clock
        self._room = room
        self._speaker = speaker
        self._wired = False
        self._capacity = self._started = self._recorded = 0
        self._buffer = b""

    def start(self, buffer_bytes: int, wired: bool) -> None:
        self._capacity = buffer_bytes // 8  # it always buffers two channels of 32 bits
        self._started = self._recorded = sample_at(self._clock)
        self._buffer, self._wired, self.running = b"", wired, True

    def stop(self) -> None:
        self.running = False

    def read(self, size: int) -> bytes:
        self._record()
        if len(self._buffer) < size:
            due = (self._recorded + (size - len(self._buffer)) // 4) / RATE
            self._clock.wait(lambda: due)
            self._record()
        data, self._buffer = self._buffer[:size], self._buffer[size:]
        return data

    def drain(self, ring_bytes: int) -> bytes:
        """What DMA has written since the last call, less whole rounds of its ring that it wrote over again."""
        first, self._recorded = self._recorded, sample_at(self._clock)
        ring = ring_bytes // 4
        rounds = (self._recorded - first) // ring
        self.dropped += rounds * ring
        return self._words(first + max(rounds - 1, 0) * ring, self._recorded)

    def _record(self) -> None:
        first, self._recorded = self._recorded, sample_at(self._clock)
        end = min(self._recorded, first + self._capacity - len(self._buffer) // 4)
        self.dropped += self._recorded - end
        self._buffer += self._words(first, end)

    def _words(self, first: int, end: int) -> bytes:
        if end <= first:
            return b""
        sound = self._room.take(first, end) + self.echo * self._speaker.take(first, end)
        words = self.microphone.words(sound, first - self._started)
        return (words if self._wired else np.zeros_like(words)).tobytes()


class Transmitter:
    def __init__(self, clock: Clock, *listeners: Track) -> None:
        self.running = False
        self.queued_to = 0
        self._clock = clock
        self._listeners = listeners
        self._wired = False
        self._capacity = 0
        self._held = self._stale = np.zeros(0, np.int16)

    def start(self, buffer_bytes: int, wired: bool) -> None:
        self._capacity, self._wired, self.running = buffer_bytes // 2, wired, True
        self._send(self._stale)

    def stop(self) -> None:
        """What is buffered is lost, and what was last in the DMA buffer comes out again at the next start."""
        now = sample_at(self._clock)
        for listener in self._listeners:
            listener.cut(now)
        if self.queued_to <= now:
            self._stale = self._stale[:0]
        self._held, self.queued_to, self.running = self._held[:0], now, False

    def write(self, data: bytes) -> None:
        samples = np.concatenate([self._held, np.frombuffer(data, "<i2")])
        self._held = samples[-_HELD_BACK:]
        self._send(samples[:-_HELD_BACK])
        due = (self.queued_to + _HELD_BACK - self._capacity) / RATE
        self._clock.wait(lambda: due)

    def _send(self, samples: np.ndarray) -> None:
        start = max(self.queued_to, sample_at(self._clock))
        self.queued_to = start + len(samples)
        self._stale = samples[-_HELD_BACK:]
        if self._wired:
            for listener in self._listeners:
                listener.add(start, samples)
