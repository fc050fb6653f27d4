"""Twins for the Cortex-M33, in Thumb-2 with the DSP extension."""

# Mnemonics, registers and labels are the assembler's own names.
# ruff: noqa: F821
# mypy: ignore-errors

import micropython
from micropython import const

# Instructions that the assembler lacks, for `data(2, first halfword, second halfword)`.
_LDM = const(0xE8B0)  # | base, a bit for each register. The base moves on.
_STM = const(0xE8A0)
_LDR = const(0xF850)  # | base, target << 12 | index or _THEN_ADD
_STR = const(0xF840)  # | base, source << 12 | index
_PKH = const(0xEAC0)  # | first, halves | target << 8 | second
_SXTB16 = const(0xFA2F)  # , bytes | target << 8 | source
_SMLAD = const(0xFB20)  # | first, _INTO * sum | second
_SMUAD = const(0xFB20)  # | first, _NO_SUM | target << 8 | second
_SMUSD = const(0xFB40)  # the same, as are the next two
_SADD16 = const(0xFA90)
_SSUB16 = const(0xFAD0)
_CMP = const(0x4500)  # | second << 3 | first, in one halfword

_TWICE = const(0x10)
_THEN_ADD = const(0xB00)
_LOW_HALVES = const(0x4000)
_HIGH_HALVES = const(0x4020)
_EVEN_BYTES = const(0xF080)
_ODD_BYTES = const(0xF090)
_INTO = const(0x1100)  # the sum is both the addend and the target
_NO_SUM = const(0xF000)
_CROSSED = const(0x10)
_HALVED = const(0x20)

# The matrix product's registers.
_WEIGHTS = const(0)
_VECTOR = const(1)
_SUMS = const(2)
_ONE_ROW = const(3)
_THREE_ROWS = const(4)
_EVEN = const(5)
_ODD = const(6)
_WORD = const(7)
_SUM = const(8)  # to 11
_PAIR = const(12)
_VECTOR_END = const(14)

_LONGEST_LAG = const(48)
_LAGS = const(43)
_COMPARED = const(64)
_FFT_BYTES = const(4 * 256)
_WIDEN_EVEN = const(_EVEN_BYTES | _PAIR << 8 | _WORD)
_WIDEN_ODD = const(_ODD_BYTES | _PAIR << 8 | _WORD)


@micropython.asm_thumb
def matmul(r0, r1, r2, r3):
    # As `layers.matmul`. Four rows share each load of the vector.
    push({r8, r9, r10, r11})
    lsr(r4, r3, 16)
    lsl(r4, r4, 2)
    add(r4, r4, r2)  # the end of the sums
    movw(r5, 0xFFFF)
    and_(r3, r5)

    # SXTB16 widens weights 0 and 2, or 1 and 3, so the vector is copied to the stack in that order.
    mov(lr, sp)
    mov(r7, sp)
    sub(r7, r7, r3)
    sub(r7, r7, r3)
    mov(sp, r7)
    push({r4, r7})
    label(REORDER)
    data(2, _LDM | _VECTOR, 1 << _EVEN | 1 << _ODD)
    data(2, _PKH | _EVEN, _LOW_HALVES | 4 << 8 | _ODD)
    data(2, _PKH | _ODD, _HIGH_HALVES | _ODD << 8 | _EVEN)
    data(2, _STM | 7, 1 << 4 | 1 << _ODD)
    data(2, _CMP | _VECTOR_END << 3 | 7)
    bne(REORDER)
    add(r4, r3, r3)
    add(r4, r4, r3)
    mov(r7, sp)

    label(FOUR_ROWS)
    ldr(r1, [r7, 4])
    mov(r5, 1)
    lsl(r5, r5, 24)  # SUM_ZERO
    mov(r8, r5)
    mov(r9, r5)
    mov(r10, r5)
    mov(r11, r5)

    label(FOUR_COLUMNS)
    data(2, _LDM | _VECTOR, 1 << _EVEN | 1 << _ODD)

    data(2, _LDR | _WEIGHTS, _WORD << 12 | _THREE_ROWS)
    data(2, _SXTB16, _WIDEN_EVEN, _SMLAD | _PAIR, _INTO * (_SUM + 3) | _EVEN)
    data(2, _SXTB16, _WIDEN_ODD, _SMLAD | _PAIR, _INTO * (_SUM + 3) | _ODD)

    data(2, _LDR | _WEIGHTS, _WORD << 12 | _TWICE | _ONE_ROW)
    data(2, _SXTB16, _WIDEN_EVEN, _SMLAD | _PAIR, _INTO * (_SUM + 2) | _EVEN)
    data(2, _SXTB16, _WIDEN_ODD, _SMLAD | _PAIR, _INTO * (_SUM + 2) | _ODD)

    data(2, _LDR | _WEIGHTS, _WORD << 12 | _ONE_ROW)
    data(2, _SXTB16, _WIDEN_EVEN, _SMLAD | _PAIR, _INTO * (_SUM + 1) | _EVEN)
    data(2, _SXTB16, _WIDEN_ODD, _SMLAD | _PAIR, _INTO * (_SUM + 1) | _ODD)

    data(2, _LDR | _WEIGHTS, _WORD << 12 | _THEN_ADD | 4)
    data(2, _SXTB16, _WIDEN_EVEN, _SMLAD | _PAIR, _INTO * _SUM | _EVEN)
    data(2, _SXTB16, _WIDEN_ODD, _SMLAD | _PAIR, _INTO * _SUM | _ODD)

    data(2, _CMP | _VECTOR_END << 3 | _VECTOR)
    bne(FOUR_COLUMNS)

    data(2, _STM | _SUMS, 0b1111 << _SUM)
    add(r0, r0, r4)
    mov(r7, sp)
    ldr(r5, [r7, 0])
    cmp(r2, r5)
    bne(FOUR_ROWS)

    mov(sp, lr)
    pop({r8, r9, r10, r11})


@micropython.asm_thumb
def fft_q15(r0, r1):
    # As `spectrum.fft_q15`, with a whole complex number in each register. Steps are in bytes.
    push({r8, r9, r10})
    mov(r8, r1)
    movw(r4, _FFT_BYTES)
    mov(r10, r4)  # from one twiddle to the next
    add(r3, r0, r4)  # the end of the points
    mov(r2, 4)  # from a to b
    mov(r7, 0)

    label(STAGE)
    mov(r9, r8)

    label(TWIDDLE)
    mov(r4, r9)
    ldr(r1, [r4, 0])
    mov(r5, r10)
    add(r4, r4, r5)
    mov(r9, r4)

    label(BUTTERFLY)
    data(2, _LDR | 0, 4 << 12 | 2)  # b
    data(2, _SMUSD | 4, _NO_SUM | 5 << 8 | 1)
    data(2, _SMUAD | 4, _NO_SUM | _CROSSED | 6 << 8 | 1)
    data(2, _PKH | 6, _HIGH_HALVES | 5 << 8 | 5)  # b, turned and halved
    ldr(r4, [r0, 0])
    data(2, _SADD16 | 4, _NO_SUM | _HALVED | 4 << 8 | 7)  # a, halved
    data(2, _SSUB16 | 4, _NO_SUM | 6 << 8 | 5)
    data(2, _STR | 0, 6 << 12 | 2)
    data(2, _SADD16 | 4, _NO_SUM | 4 << 8 | 5)
    str(r4, [r0, 0])
    add(r0, r0, r2)
    add(r0, r0, r2)
    cmp(r0, r3)
    bcc(BUTTERFLY)

    add(r0, 4)
    sub(r4, r0, r3)  # how far the next twiddle's first point is from the start
    movw(r5, _FFT_BYTES)
    sub(r0, r0, r5)
    cmp(r4, r2)
    bne(TWIDDLE)

    sub(r0, r0, r2)
    mov(r4, r10)
    lsr(r4, r4, 1)
    mov(r10, r4)
    add(r2, r2, r2)
    cmp(r2, r5)
    bne(STAGE)
    pop({r8, r9, r10})


@micropython.asm_thumb
def correlate(r0, r1):
    # As `pitch.correlate`, two samples at a time. The core can load a word from any halfword.
    add(r1, 4 * _LONGEST_LAG)
    mov(r2, r0)  # the earlier stretch
    add(r0, 2 * _LONGEST_LAG)
    mov(r3, _LAGS)
    label(LAG)
    mov(r4, 0)
    for pair in unrolled(_COMPARED // 2):
        ldr(r5, [r0, 4 * pair])
        ldr(r6, [r2, 4 * pair])
        data(2, _SMLAD | 5, _INTO * 4 | 6)
    str(r4, [r1, 0])
    sub(r1, 4)
    add(r2, 2)
    sub(r3, 1)
    bne_w(LAG)


TWINS = {"matmul": matmul, "match": matmul, "fft_q15": fft_q15, "correlate": correlate}
