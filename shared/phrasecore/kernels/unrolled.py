"""Twins in viper, for 32-bit boards with no assembler, such as the ESP32-S3.

`phrasebox.tuning.unrolling` writes out each `unrolled` loop and each list of `variables`. Viper keeps only a
function's first two arguments in registers, so those are the busiest values, even if the caller has none to give.
"""

# ruff: noqa: F821
# mypy: ignore-errors

import micropython
from micropython import const

_SUM_ZERO = const(1 << 24)  # viper folds only its own module's constants
_POINTS = const(256)
_SHORTEST_LAG = const(6)
_LONGEST_LAG = const(48)
_HALF = const(32)  # of the samples that a lag compares
_STRIP = const(64)  # rows that one pass along the vector serves
_GROUP = const(16)
_GROUPS = const(_STRIP // _GROUP)


@micropython.viper
def transpose(rows: ptr8, columns: ptr8, shape: int):
    """Lay a matrix out column by column, with 128 added to each weight. Done again, it restores the matrix."""
    height = shape >> 16
    for row in range(height):
        at = row
        for _ in range(shape & 0xFFFF):
            columns[at] = rows[0] ^ 128
            rows = ptr8(int(rows) + 1)
            at += height


def matmul(weights, vector, sums, shape):
    """As `layers.matmul`, for weights that `transpose` has laid out."""
    _matmul(weights, 0, vector, sums, shape)


@micropython.viper
def _matmul(weights: ptr8, value: int, vector: ptr16, sums: ptr32, shape: int):
    rows = shape >> 16
    end = int(vector) + 2 * (shape & 0xFFFF)
    totals = variables(_STRIP)
    reaches = variables(_GROUPS)
    strip = int(weights)
    left = rows
    while left > 0:
        for k in unrolled(_STRIP):
            totals[k] = 0
        for group in unrolled(_GROUPS):
            reaches[group] = left > group * _GROUP
        added = 0
        weights = ptr8(strip)
        entry = int(vector)
        while entry - end:  # quicker than !=
            value = ptr16(entry)[0]
            if value:  # rectified layers give many zeros
                value = value << 16 >> 16
                added += value
                for group in unrolled(_GROUPS):
                    if reaches[group]:  # the last may read a little past the matrix, for totals that are not kept
                        for k in unrolled(group * _GROUP, (group + 1) * _GROUP):
                            totals[k] = weights[k] * value + totals[k]  # a spill shorter than +=
            weights = ptr8(rows + int(weights))
            entry += 2
        weights = ptr8(sums)  # borrows the registers
        value = _SUM_ZERO - 128 * added  # takes back what `transpose` added
        for first in unrolled(0, _STRIP, 4):
            if left > first:
                for k in unrolled(first, first + 4):
                    ptr32(weights)[k] = totals[k] + value
        sums = ptr32(int(sums) + 4 * _STRIP)
        strip += _STRIP
        left -= _STRIP


def match(codebook, vector, sums, shape):
    """As `layers.match`, for a codebook that `transpose` has laid out."""
    _match(codebook, 0, vector, sums, shape)


@micropython.viper
def _match(words: ptr32, value: int, vector: ptr16, sums: ptr32, shape: int):
    # Each product fits in 16 bits, so one multiplication serves two rows. A word holds rows a, b, c and d.
    rows = shape >> 16
    end = int(vector) + 2 * (shape & 0xFFFF)
    evens = variables(_STRIP // 4)  # a + (c << 16)
    odds = variables(_STRIP // 4)  # b + (c << 8) + (d << 16)
    strip = int(words)
    for _ in range(rows // _STRIP):
        for k in unrolled(_STRIP // 4):
            evens[k] = 0
            odds[k] = 0
        added = 0
        words = ptr32(strip)
        entry = int(vector)
        while entry - end:
            value = ptr16(entry)[0] << 16 >> 16
            added += value
            for k in unrolled(_STRIP // 4):
                evens[k] = (words[k] & 0xFF00FF) * value + evens[k]
                odds[k] = int(uint(words[k]) >> 8) * value + odds[k]
            words = ptr32(rows + int(words))
            entry += 2
        even_excess = added * 0x800080  # what `transpose` added
        odd_excess = added * 0x808080
        words = sums  # borrows the register
        for k in unrolled(_STRIP // 4):
            value = evens[k] - even_excess
            words[4 * k] = (value << 16 >> 16) + _SUM_ZERO
            value = (value + 0x8000) >> 16
            words[4 * k + 2] = value + _SUM_ZERO
            value = odds[k] - odd_excess - (value << 8)
            words[4 * k + 1] = (value << 16 >> 16) + _SUM_ZERO
            words[4 * k + 3] = ((value + 0x8000) >> 16) + _SUM_ZERO
        sums = ptr32(int(sums) + 4 * _STRIP)
        strip += _STRIP


def fft_q15(points, twiddles_q15):
    """As `spectrum.fft_q15`."""
    _fft_q15(points, 0, twiddles_q15)


@micropython.viper
def _fft_q15(a: ptr16, value: int, twiddles_q15: ptr16):
    start = int(a)
    half = 4  # in bytes, as are all steps here
    stride = 4 * _POINTS
    while half < 4 * _POINTS:
        first = start
        twiddle = twiddles_q15
        while first - start - half:
            cos = twiddle[0] << 16 >> 16
            sin = twiddle[1] << 16 >> 16
            a = ptr16(first)
            end = first + 4 * _POINTS
            while end - int(a):
                b = ptr16(half + int(a))
                value = ptr32(b)[0]
                re = value << 16 >> 16
                value >>= 16
                turned_re = (re * cos - sin * value) >> 16
                turned_im = (re * sin + cos * value) >> 16
                value = ptr32(a)[0] >> 17
                a[1] = turned_im + value
                b[1] = value - turned_im
                value = a[0] << 16 >> 17
                a[0] = turned_re + value
                b[0] = value - turned_re
                a = ptr16((half << 1) + int(a))
            first += 4
            twiddle = ptr16(int(twiddle) + stride)
        half <<= 1
        stride >>= 1


def correlate(scaled, products):
    """As `pitch.correlate`."""
    _correlate(scaled, 0, products)


@micropython.viper
def _correlate(earlier: ptr16, total: int, products: ptr32):
    newest = int(earlier) + 2 * _LONGEST_LAG
    values = variables(_HALF)
    for half in range(2):
        earlier = ptr16(newest)
        for k in unrolled(_HALF):
            values[k] = earlier[k]
        for lag in range(_SHORTEST_LAG, _LONGEST_LAG + 1):
            earlier = ptr16(newest - 2 * lag)
            total = products[lag] if half else 0
            for k in unrolled(_HALF):
                total = earlier[k] * values[k] + total
            products[lag] = total
        newest += 2 * _HALF


TWINS = {"transpose": transpose, "matmul": matmul, "match": match, "fft_q15": fft_q15, "correlate": correlate}
