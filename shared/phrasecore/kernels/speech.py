"""IMA ADPCM at the dictionary's rate to samples at 16 kHz."""

import micropython
from micropython import const

TAPS = const(8)
PHASES = const(16)
STEPS = const(89)
FADE = const(64)

# A player: its variables, then the last TAPS decoded samples, offset by 32768.
NIBBLE = const(0)  # the next one in the block
NIBBLES = const(1)  # in a block
STEP = const(2)
PHASE = const(3)  # in 16ths of a stored sample; at PHASES or more another is due
KILOHERTZ = const(4)
PLAYED = const(5)
LENGTH = const(6)  # of the piece, in samples at 16 kHz
RECENT = const(7)
PLAYER = const(RECENT + TAPS)


@micropython.viper
def play(block: ptr8, tables: ptr16, player: ptr32, samples: ptr16, at: int, end: int) -> int:
    """Fill `samples` from `at`, until `end`, the piece's end or the block's. Returns where it stopped.

    `tables` has the interpolation filter in Q14, a row for each phase, then the ADPCM step sizes.
    A piece fades in and out, so a join never clicks.
    """
    nibble = player[NIBBLE]
    phase = player[PHASE]
    played = player[PLAYED]
    length = player[LENGTH]
    while at < end and played < length:
        if phase >= PHASES:
            if nibble == player[NIBBLES]:
                break
            code = block[nibble >> 1] >> ((nibble & 1) << 2)
            nibble += 1
            step = player[STEP]
            change = (tables[PHASES * TAPS + step] * (2 * (code & 7) + 1)) >> 3
            value = player[PLAYER - 1] + (0 - change if code & 8 else change)
            step += 2 * (code & 3) + 2 if code & 4 else -1
            player[STEP] = 0 if step < 0 else STEPS - 1 if step >= STEPS else step
            for i in range(RECENT, PLAYER - 1):
                player[i] = player[i + 1]
            player[PLAYER - 1] = 0 if value < 0 else 65535 if value > 65535 else value
            phase -= PHASES
            continue
        total = 0
        for i in range(TAPS):
            total += (player[RECENT + i] - 32768) * ((tables[phase * TAPS + i] ^ 0x8000) - 0x8000)
        total >>= 14
        played += 1
        edge = played - 1 if played - 1 < length - played else length - played
        if edge < FADE:
            total = (total * edge) >> 6
        samples[at] = -32768 if total < -32768 else 32767 if total > 32767 else total
        at += 1
        phase += player[KILOHERTZ]
    player[NIBBLE] = nibble
    player[PHASE] = phase
    player[PLAYED] = played
    return at
