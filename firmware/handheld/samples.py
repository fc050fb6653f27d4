"""The inner loops between the I2S buses and `phrasecore`."""

import micropython
from micropython import const

FLAT = const(-1)
LEVEL_ZERO = const(1 << 27)  # keeps the stored level positive, so that it reads the same where viper has 64 bits

_EDGE = const(64)  # samples over which a note starts and stops


@micropython.viper
def condition(words: ptr16, samples: ptr16, count: int, level: ptr32) -> int:
    """The microphone's 32-bit words to int16, 18 dB louder, without DC, and saturating where `I2S.shift` would wrap.

    Returns the peak, or FLAT if all 24 bits stood still, which a live microphone's noise never allows.
    """
    level_q8 = level[0] - LEVEL_ZERO
    changes = 0
    peak = 0
    for i in range(count):
        low = words[2 * i]
        high = words[2 * i + 1]
        changes |= ((low ^ words[0]) >> 8) | (high ^ words[1])
        value = ((((high ^ 0x8000) - 0x8000) << 3) | (low >> 13)) - (level_q8 >> 8)
        level_q8 += value
        value = -32767 if value < -32767 else 32767 if value > 32767 else value
        samples[i] = value
        if value > peak:
            peak = value
        elif 0 - value > peak:
            peak = 0 - value
    level[0] = level_q8 + LEVEL_ZERO
    return peak if changes else FLAT


@micropython.viper
def scale(samples: ptr16, count: int, gain_q15: int, fall_q15: int):
    """Apply a gain of 1 or less, which falls by `fall_q15` a sample."""
    for i in range(count):
        samples[i] = (((samples[i] ^ 0x8000) - 0x8000) * gain_q15) >> 15
        gain_q15 -= fall_q15


@micropython.viper
def tone(samples: ptr16, count: int, step_q16: int, played: int, length: int):
    """The next samples of a note, as parabolas that are close to a sine. A step of 0 is a rest."""
    for i in range(count):
        phase = (played * step_q16) & 0xFFFF
        half = phase & 0x7FFF
        edge = played if played < length - 1 - played else length - 1 - played
        value = (((half * (0x8000 - half)) >> 15) * (edge if edge < _EDGE else _EDGE)) >> 6
        samples[i] = 0 - value if phase >> 15 else value
        played += 1
