"""How periodic the voice is and how its pitch moves, from its lowest harmonics at a fifth of the sample rate."""

import micropython
from micropython import const

_STEP = const(5)
_NEW = const(64)  # slow samples in a frame, and in the stretch that is compared
_SHORTEST = const(6)  # lags, for a pitch from 460 down to 68 Hz
LONGEST = const(48)
SPAN = const(_NEW + LONGEST)
_ZERO = const(1 << 20)  # slow samples are stored with this added
_SCALED_ZERO = const(1024)


@micropython.viper
def decimate(samples: ptr16, slow: ptr32, scaled: ptr16):
    """Add a frame to `slow`, keeping about 150 to 400 Hz, and copy it to `scaled` as loud as fits.

    `slow` holds SPAN samples, then the state of each of two filters; the first of those is 0 at the start.
    """
    smooth = slow[SPAN]
    mean = slow[SPAN + 1]
    for i in range(LONGEST):
        slow[i] = slow[i + _NEW] if smooth else _ZERO
    for i in range(_NEW):
        total = _ZERO
        for k in range(_STEP):
            total += samples[_STEP * i + k] ^ 0x8000
        if smooth == 0:
            smooth = total
            mean = total
        smooth = (smooth + total) >> 1
        mean += (smooth - mean) >> 2
        slow[LONGEST + i] = smooth - mean + _ZERO
    slow[SPAN] = smooth
    slow[SPAN + 1] = mean
    span = 0
    for i in range(SPAN):
        value = slow[i] - _ZERO
        span |= value ^ (value >> 31)
    shift = 0
    while span >> shift >= _SCALED_ZERO:
        shift += 1
    for i in range(SPAN):
        scaled[i] = ((slow[i] - _ZERO) >> shift) + _SCALED_ZERO


@micropython.viper
def correlate(scaled: ptr16, products: ptr32):
    """For each lag, the product of the newest frame and the stretch that far before it."""
    for lag in range(_SHORTEST, LONGEST + 1):
        total = 0
        i = LONGEST
        while i < SPAN:
            total += scaled[i] * scaled[i - lag]
            i += 1
        products[lag] = total


@micropython.viper
def liken(scaled: ptr16, products: ptr32, likeness: ptr8):
    """How alike each two of those stretches are, in 256ths.

    `likeness` has two bytes a lag: this frame's, then the last one's.
    """
    energy = 0
    both = _NEW * _SCALED_ZERO  # times _SCALED_ZERO, what that adds to a product
    for i in range(LONGEST, SPAN):
        value = scaled[i] - _SCALED_ZERO
        energy += 2 * value * value
        both += 2 * value
    for lag in range(1, LONGEST + 1):
        gained = scaled[LONGEST - lag] - _SCALED_ZERO
        lost = scaled[SPAN - lag] - _SCALED_ZERO
        energy += gained * gained - lost * lost
        both += gained - lost
        if lag >= _SHORTEST:
            product = products[lag] - both * _SCALED_ZERO
            likeness[2 * lag + 1] = likeness[2 * lag]
            likeness[2 * lag] = 2 * product // ((energy >> 8) + 1) if product > 0 else 0


@micropython.viper
def follow(likeness: ptr8, frame: ptr16, at: int):
    """Write from `frame[at]` the best peak's height, how far it held, its movement and its period.

    Movement is of that same peak since the last frame, so a peak at twice the period gives the same answer.
    """
    first = _SHORTEST + 1
    end = LONGEST
    height = 0
    period_q6 = 0
    for age in range(2):
        best = 0
        peak = 0
        fine_q6 = 0
        for lag in range(first, end):
            place = 2 * lag + age
            rise = likeness[place] - likeness[place - 2]
            fall = likeness[place] - likeness[place + 2]
            if rise > 0 and fall >= 0 and likeness[place] + LONGEST - lag > best:
                peak = likeness[place]
                best = peak + LONGEST - lag
                fine_q6 = (lag << 6) - 32 + (rise << 6) // (rise + fall)
        if age == 0:
            height = peak
            period_q6 = fine_q6
            first = (fine_q6 - (fine_q6 >> 3)) >> 6
            first = first if first > _SHORTEST else _SHORTEST + 1
            end = ((fine_q6 + (fine_q6 >> 3)) >> 6) + 2
            end = end if end < LONGEST else LONGEST
        else:
            held = peak if peak < height else height
            movement = (((fine_q6 << 9) // period_q6 - 512) * held) >> 8 if held else 0
            frame[at] = height >> 1
            frame[at + 1] = held >> 1
            frame[at + 2] = -127 if movement < -127 else 127 if movement > 127 else movement
            frame[at + 3] = period_q6 >> 5
