"""16 kHz samples to log-mel frames."""

from array import array

from micropython import const

from phrasecore.kernels import Kernels

RATE = const(16000)
HOP = const(320)
WINDOW = const(480)
POINTS = const(256)
BANDS = const(32)
WIDTH = const(36)  # the bands and four measures of level

_QUIETEST = const(400)  # the level of zeros

# Where each table lies in the dictionary's front-end section.
_TWIDDLES = const(2 * WINDOW)
_REVERSAL = const(_TWIDDLES + 4 * POINTS)
_SLOPES = const(_REVERSAL + POINTS)
_LOGS = const(_SLOPES + 2 * POINTS)
TABLE_BYTES = const(_LOGS + 64)


class Features:
    def __init__(self, tables: memoryview, kernels: Kernels) -> None:
        self._kernels = kernels
        self._window = tables[:_TWIDDLES]
        self._twiddles = tables[_TWIDDLES:_REVERSAL]
        self._reversal = tables[_REVERSAL:_SLOPES]
        self._slopes = tables[_SLOPES:_LOGS]
        self._logs = tables[_LOGS:]
        self._recent = array("I", bytes(4 * (WINDOW + 1)))
        self._points = bytearray(4 * POINTS)
        self._powers = bytearray(4 * (BANDS + 2))
        self._tracks = array("H", bytes(8))
        self.frame = bytearray(2 * WIDTH)  # int16

    def reset(self) -> None:
        self._recent[WINDOW] = 0
        self._tracks[0] = 0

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
