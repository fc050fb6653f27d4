"""Twins for the Cortex-M0+, in Thumb-1."""

# Mnemonics, registers and labels are the assembler's own names.
# ruff: noqa: F821
# mypy: ignore-errors

import micropython
from micropython import const

# Instructions that the assembler lacks, for `data(2, halfword)`.
_LDM = const(0xC800)  # | base << 8 | a bit for each register. The base moves on.
_STM = const(0xC000)
_LDRSB = const(0x5600)  # | index << 6 | base << 3 | target
_UXTH = const(0xB280)  # | source << 3 | target
_ADD_TO_R8 = const(0x4480)  # | source << 3 | how far the target is above r8

# Registers. The four rows are in r0 to r3, and their sums in r8 to r11.
_ENTRIES = const(4)
_COLUMN = const(5)
_VALUE = const(6)
_PRODUCT = const(7)


@micropython.asm_thumb
def matmul(r0, r1, r2, r3):
    # As `layers.matmul`. Rectified layers give many zeros, so only the vector's other entries are visited.
    mov(r4, r8)
    mov(r5, r9)
    mov(r6, r10)
    mov(r7, r11)
    push({r4, r5, r6, r7})
    mov(r12, r2)
    lsr(r5, r3, 16)
    lsl(r5, r5, 2)
    add(r5, r5, r2)
    mov(r4, 0)
    push({r4, r5})  # the zero that ends the list, then the end of the sums
    data(2, _UXTH | 3 << 3 | 3)
    mov(lr, r3)  # bytes in a row

    # List them on the stack as value << 16 | column.
    label(LIST)
    ldrh(r6, [r1, 0])
    lsl(r6, r6, 16)
    beq(LISTED)
    orr(r6, r4)
    push({r6})
    label(LISTED)
    add(r1, 2)
    add(r4, 1)
    cmp(r4, r3)
    bne(LIST)

    label(FOUR_ROWS)
    mov(r7, lr)
    add(r1, r0, r7)
    add(r2, r1, r7)
    add(r3, r2, r7)
    mov(r7, 1)
    lsl(r7, r7, 24)  # SUM_ZERO
    mov(r8, r7)
    mov(r9, r7)
    mov(r10, r7)
    mov(r11, r7)
    mov(r4, sp)
    b(NEXT_ENTRY)

    label(ENTRY)
    for row in unrolled(4):
        data(2, _LDRSB | _COLUMN << 6 | row << 3 | _PRODUCT)
        mul(r7, r6)
        data(2, _ADD_TO_R8 | _PRODUCT << 3 | row)
    label(NEXT_ENTRY)
    data(2, _LDM | _ENTRIES << 8 | 1 << _VALUE)
    data(2, _UXTH | _VALUE << 3 | _COLUMN)
    asr(r6, r6, 16)
    bne(ENTRY)

    mov(r7, lr)
    add(r0, r3, r7)
    mov(r1, r8)
    mov(r2, r9)
    mov(r3, r10)
    mov(r5, r11)
    mov(r7, r12)
    data(2, _STM | 7 << 8 | 1 << 1 | 1 << 2 | 1 << 3 | 1 << 5)
    mov(r12, r7)
    data(2, _LDM | _ENTRIES << 8 | 1 << 6)  # the end of the sums, just past the list
    cmp(r7, r6)
    bne(FOUR_ROWS)

    mov(sp, r4)
    pop({r4, r5, r6, r7})
    mov(r8, r4)
    mov(r9, r5)
    mov(r10, r6)
    mov(r11, r7)


TWINS = {"matmul": matmul, "match": matmul}
