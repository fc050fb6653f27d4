"""16 kHz samples to log-mel frames, with measures of level and pitch."""

from array import array

from micropython import const

from phrasecore.kernels import Kernels
from phrasecore.kernels.pitch import LONGEST, SPAN

RATE = const(16000)
HOP = const(320)
WINDOW = const(480)
POINTS = const(256)
BANDS = const(32)
PITCH_AT = const(BANDS + 4)  # after the bands and four measures of level
MOVEMENT_AT = const(PITCH_AT + 2)
WIDTH = const(PITCH_AT + 4)

_QUIETEST = const(400)  # the level of zeros

# Where each table lies in the dictionary's front-end section.
TWIDDLES_AT = const(2 * WINDOW)
REVERSAL_AT = const(TWIDDLES_AT + 4 * POINTS)
SLOPES_AT = const(REVERSAL_AT + POINTS)
LOGS_AT = const(SLOPES_AT + 2 * POINTS)
TABLE_BYTES = const(LOGS_AT + 64)


class Features:
    def __init__(self, tables: memoryview, kernels: Kernels) -> None:
        self._kernels = kernels
        self._window = tables[:TWIDDLES_AT]
        self._twiddles = tables[TWIDDLES_AT:REVERSAL_AT]
        self._reversal = tables[REVERSAL_AT:SLOPES_AT]
        self._slopes = tables[SLOPES_AT:LOGS_AT]
        self._logs = tables[LOGS_AT:]
        self._recent = array("I", bytes(4 * (WINDOW + 1)))
        self._points = bytearray(4 * POINTS)
        self._powers = bytearray(4 * (BANDS + 2))
        self._tracks = array("H", bytes(8))
        self._slow = array("I", bytes(4 * (SPAN + 2)))
        self._scaled = bytearray(2 * SPAN)
        self._products = bytearray(4 * (LONGEST + 1))
        self._likeness = bytearray(2 * (LONGEST + 1))
        self.frame = bytearray(2 * WIDTH)  # int16

    def reset(self) -> None:
        self._recent[WINDOW] = 0
        self._tracks[0] = 0
        self._slow[SPAN] = 0
        for lag in range(LONGEST + 1):
            self._likeness[2 * lag] = 0

    def level(self) -> int:
        """How loud the last frame was, from 0 to 255 in steps of 0.75 dB."""
        return min((self._tracks[0] - _QUIETEST) >> 1, 255)

    def push(self, samples: bytearray | memoryview) -> None:
        """Take HOP int16 samples and update `frame`."""
        kernels = self._kernels
        kernels.slide(samples, self._recent)
        shift = kernels.taper(self._recent, self._window, self._reversal, self._points)
        kernels.fft_q15(self._points, self._twiddles)
        kernels.mel_powers(self._points, self._twiddles, self._slopes, self._powers, BANDS)
        kernels.log_frame(self._powers, self._logs, self._tracks, self.frame, BANDS, shift)
        kernels.decimate(samples, self._slow, self._scaled)
        kernels.correlate(self._scaled, self._products)
        kernels.liken(self._scaled, self._products, self._likeness)
        kernels.follow(self._likeness, self.frame, PITCH_AT)
