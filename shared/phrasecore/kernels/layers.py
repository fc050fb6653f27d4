"""The encoder's layers and the scoring of the codebook."""

import micropython
from micropython import const

# Sums are stored with this added, so that they read the same where viper has 64 bits and does not extend signs.
SUM_ZERO = const(1 << 24)
MOST_COLUMNS = const(512)  # 512 x 128 x 255 stays below SUM_ZERO, and exact in a 32-bit float
UNIT = const(127)  # the length of a normalised vector

# A layer's plan, in one buffer since a board takes much longer over a call with more than four arguments.
FRAME = const(0)  # how many it has stacked
_WORDS = const(1)  # in a frame of its input
_TAPS = const(2)
_DILATION = const(3)
_MASK = const(4)  # one less than the frames in its ring
_ROWS = const(5)
_DEPTH = const(6)  # how far below zero an output may be


@micropython.viper
def stack(vector: ptr32, history: ptr32, window: ptr32, plan: ptr32):
    """Keep `vector` in a ring of frames, and lay out its taps, oldest first. Frame 0 fills the past."""
    frame = plan[FRAME]
    plan[FRAME] = frame + 1
    words = plan[_WORDS]
    mask = plan[_MASK]
    at = (frame & mask) * words
    for i in range(words):
        history[at + i] = vector[i]
    out = 0
    for tap in range(plan[_TAPS]):
        past = frame - (plan[_TAPS] - 1 - tap) * plan[_DILATION]
        at = (past & mask) * words if past > 0 else 0
        for i in range(words):
            window[out + i] = history[at + i]
        out += words


@micropython.viper
def matmul(weights: ptr8, vector: ptr16, sums: ptr32, shape: int):
    """sums = SUM_ZERO + weights x vector, for int8 weights in rows and an int16 vector within +-255.

    `shape` is rows << 16 | columns. Both are multiples of 4, and the buffers are aligned to 4 bytes.
    """
    columns = shape & 0xFFFF
    at = 0
    for row in range(shape >> 16):
        total = SUM_ZERO
        for column in range(columns):
            total += ((weights[at + column] ^ 0x80) - 0x80) * ((vector[column] ^ 0x8000) - 0x8000)
        sums[row] = total
        at += columns


# The same for a codebook: its rows are a multiple of 64, and every product is within 16 bits.
match = matmul


@micropython.viper
def rescale(sums: ptr32, scales: ptr16, vector: ptr16, plan: ptr32):
    """Bring sums back to between the plan's depth and 255. A row's scale is a multiplier below 128 with a shift
    in its high byte, then a bias in 16ths."""
    least = 0 - plan[_DEPTH]
    for row in range(plan[_ROWS]):
        scale = scales[2 * row]
        value = ((sums[row] - SUM_ZERO) * (scale & 127)) >> (scale >> 8)
        value = (value + (scales[2 * row + 1] ^ 0x8000) - 0x8000) >> 4
        vector[row] = least if value < least else 255 if value > 255 else value


@micropython.viper
def normalise(vector: ptr16, width: int):
    """Scale the first `width` entries to a length of UNIT."""
    square = 0
    for i in range(width):
        value = (vector[i] ^ 0x8000) - 0x8000
        square += value * value
    square <<= 4
    length_q2 = 0
    bit = 1 << 14
    while bit:
        if (length_q2 + bit) * (length_q2 + bit) <= square:
            length_q2 += bit
        bit >>= 1
    gain_q14 = (UNIT << 16) // (length_q2 + 1)
    for i in range(width):
        vector[i] = (((vector[i] ^ 0x8000) - 0x8000) * gain_q14 + 8192) >> 14
