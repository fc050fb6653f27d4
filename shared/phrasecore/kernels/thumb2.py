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
_PKH = const(0xEAC0)  # | first, halves | target << 8 | second
_SXTB16 = const(0xFA2F)  # , bytes | target << 8 | source
_SMLAD = const(0xFB20)  # | first, _INTO * sum | second
_CMP = const(0x4500)  # | second << 3 | first, in one halfword

_TWICE = const(0x10)
_THEN_ADD = const(0xB00)
_LOW_HALVES = const(0x4000)
_HIGH_HALVES = const(0x4020)
_EVEN_BYTES = const(0xF080)
_ODD_BYTES = const(0xF090)
_INTO = const(0x1100)  # the sum is both the addend and the target

# Registers.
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


TWINS = {"matmul": matmul}
