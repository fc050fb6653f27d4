"""From samples to log-mel frames. Complex numbers are pairs of int16, the real part first."""

import micropython
from micropython import const

_HOP = const(320)
_WINDOW = const(480)
_POINTS = const(256)  # the 512 real points, taken as complex pairs
_HEADROOM_BITS = const(14)

# Levels are in eighths of a doubling of power, which is 0.376 dB.
_LEVEL_ZERO = const(256)
_PEAK_FALL_Q2 = const(1)
_FLOOR_RISE_Q2 = const(2)


@micropython.viper
def slide(samples: ptr16, recent: ptr32):
    """Add a frame to the window as first differences, which also removes any DC offset.

    `recent` holds the window, offset by 65536, then the last sample (offset too, so 0 at the start).
    """
    for i in range(_WINDOW - _HOP):
        recent[i] = recent[i + _HOP]
    before = recent[_WINDOW]
    if before == 0:
        before = (samples[0] ^ 0x8000) + 1
        for i in range(_WINDOW - _HOP):
            recent[i] = 65536
    for i in range(_HOP):
        sample = (samples[i] ^ 0x8000) + 1
        recent[_WINDOW - _HOP + i] = sample - before + 65536
        before = sample
    recent[_WINDOW] = before


@micropython.viper
def taper(recent: ptr32, window_q14: ptr16, reversal: ptr8, points: ptr16) -> int:
    """Window the samples into bit-reversed order, as loud as the FFT allows. Returns the bits shifted out."""
    span = 0
    for i in range(_WINDOW):
        value = (recent[i] - 65536) * window_q14[i]
        span |= value ^ (value >> 31)
    shift = 8
    while span >> (shift + _HEADROOM_BITS):
        shift += 1
    for i in range(_WINDOW):
        points[(reversal[i >> 1] << 1) | (i & 1)] = ((recent[i] - 65536) * window_q14[i]) >> shift
    for i in range(_WINDOW, 2 * _POINTS):
        points[(reversal[i >> 1] << 1) | (i & 1)] = 0
    return shift


@micropython.viper
def fft_q15(points: ptr16, twiddles_q15: ptr16):
    """In place, from bit-reversed order, halving at each stage. Twiddle k is exp(-2 pi i k / 512)."""
    half = 2
    stride = 2 * _POINTS
    while half < 2 * _POINTS:
        first = 0
        twiddle = 0
        while first < half:
            cos = (twiddles_q15[twiddle] ^ 0x8000) - 0x8000
            sin = (twiddles_q15[twiddle + 1] ^ 0x8000) - 0x8000
            a = first
            while a < 2 * _POINTS:
                b = a + half
                re = (points[b] ^ 0x8000) - 0x8000
                im = (points[b + 1] ^ 0x8000) - 0x8000
                turned_re = (re * cos - im * sin) >> 16
                turned_im = (re * sin + im * cos) >> 16
                re = ((points[a] ^ 0x8000) - 0x8000) >> 1
                im = ((points[a + 1] ^ 0x8000) - 0x8000) >> 1
                points[a] = re + turned_re
                points[a + 1] = im + turned_im
                points[b] = re - turned_re
                points[b + 1] = im - turned_im
                a = b + half
            first += 2
            twiddle += stride
        half <<= 1
        stride >>= 1


@micropython.viper
def mel_powers(points: ptr16, twiddles_q15: ptr16, slopes: ptr8, powers: ptr32, bands: int):
    """Untangle the real spectrum and sum its power in triangles. Band b lands in `powers[b + 1]`.

    `slopes` has two bytes a bin: the entry whose triangle falls there, and the next one's share in 16ths.
    """
    for band in range(bands + 2):
        powers[band] = 0
    for k in range(1, _POINTS):
        re = (points[2 * k] ^ 0x8000) - 0x8000
        im = (points[2 * k + 1] ^ 0x8000) - 0x8000
        mirror_re = (points[2 * (_POINTS - k)] ^ 0x8000) - 0x8000
        mirror_im = (points[2 * (_POINTS - k) + 1] ^ 0x8000) - 0x8000
        odd_re = (im + mirror_im) >> 1
        odd_im = (mirror_re - re) >> 1
        cos = (twiddles_q15[2 * k] ^ 0x8000) - 0x8000
        sin = (twiddles_q15[2 * k + 1] ^ 0x8000) - 0x8000
        re = ((re + mirror_re) >> 1) + ((odd_re * cos - odd_im * sin) >> 15)
        im = ((im - mirror_im) >> 1) + ((odd_re * sin + odd_im * cos) >> 15)
        power = re * re + im * im
        band = slopes[2 * k]
        share = slopes[2 * k + 1]
        rising = (power >> 4) * share + (((power & 15) * share) >> 4)
        powers[band] += power - rising
        powers[band + 1] += rising


@micropython.viper
def log_frame(powers: ptr32, log_table: ptr8, tracks: ptr16, frame: ptr16, bands: int, shift: int):
    """Write each band against the frame's level, then that level against the last, the peak and the floor.

    Nothing in `frame` depends on the gain. `tracks` holds the last two levels, then the peak and the floor
    in quarters; it is all zeros at the start.
    """
    total = 0
    for band in range(bands):
        total += powers[band + 1] >> ((band >> 3) << 1)  # undoes most of the first difference's tilt
    powers[0] = total
    level = 0
    for band in range(bands + 1):
        value = powers[band] + 4
        log = 0
        while value >= 64:
            value >>= 1
            log += 8
        log += log_table[value]
        if band == 0:
            level = log
        else:
            log += 48 - level
            frame[band - 1] = log if log > -80 else -80
    level += 16 * shift + _LEVEL_ZERO
    if tracks[0] == 0:
        tracks[0] = level
        tracks[1] = level
        tracks[2] = level << 2
        tracks[3] = level << 2
    # A click lasts two frames at most, so only what lasts three can raise the peak.
    held = level if level < tracks[0] else tracks[0]
    if tracks[1] < held:
        held = tracks[1]
    peak = tracks[2] - _PEAK_FALL_Q2
    if peak < held << 2:
        peak = held << 2
    floor = tracks[3] + _FLOOR_RISE_Q2
    if floor > level << 2:
        floor = level << 2
    if floor < peak - 512:
        floor = peak - 512
    frame[bands] = level - tracks[0]
    frame[bands + 1] = level - (peak >> 2)
    frame[bands + 2] = level - (floor >> 2)
    frame[bands + 3] = (peak - floor) >> 2
    for band in range(bands, bands + 4):
        value = (frame[band] ^ 0x8000) - 0x8000
        frame[band] = -127 if value < -127 else 127 if value > 127 else value
    tracks[1] = tracks[0]
    tracks[0] = level
    tracks[2] = peak
    tracks[3] = floor
