"""Counts the cycles of the code that Unicorn runs."""

import ctypes
from typing import Any

import capstone
import numba
import numpy as np
import unicorn
from numba import types
from unicorn.unicorn_py3.unicorn import uclib

from phrasebox.emulation.cores import Core

# The tally starts with two totals, then has a pair for each halfword of code: a block's runs and its size.
_BRANCHES, _LAST_END, _BLOCKS = 0, 1, 2


# A hook in Python would take minutes over a sentence's millions of blocks.
@numba.cfunc(types.void(types.voidptr, types.uint64, types.uint32, types.CPointer(types.int64)), cache=True)
def _count_block(_: Any, address: int, size: int, tally: Any) -> None:
    start = np.int64(address)
    tally[_BRANCHES] += start != tally[_LAST_END]
    tally[_LAST_END] = start + size
    tally[_BLOCKS + start] += 1
    tally[_BLOCKS + start + 1] = size


class Meter:
    def __init__(self, machine: unicorn.Uc, core: Core, code_bytes: int) -> None:
        """Watches the code at addresses below `code_bytes`."""
        self._machine = machine
        self._core = core
        self._tally = np.zeros(_BLOCKS + code_bytes, np.int64)
        self._prices: dict[int, float] = {}
        self._disassembler = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
        hook = ctypes.c_size_t()
        failure = uclib.uc_hook_add(
            machine._uch, hook, unicorn.UC_HOOK_BLOCK, _count_block.address, self._tally.ctypes.data, 0, code_bytes - 1
        )
        if failure:
            raise unicorn.UcError(failure)

    def take(self) -> float:
        """The cycles since the last call."""
        tally = self._tally
        starts = 2 * np.flatnonzero(tally[_BLOCKS::2])
        blocks = zip(starts.tolist(), tally[_BLOCKS + starts].tolist(), strict=True)
        cycles = sum(runs * self._price(start) for start, runs in blocks)
        cycles += int(tally[_BRANCHES]) * self._core.taken_branch
        tally[_BLOCKS + starts] = tally[_BRANCHES] = 0
        return cycles

    def _price(self, start: int) -> float:
        if start not in self._prices:
            code = bytes(self._machine.mem_read(start, int(self._tally[_BLOCKS + start + 1])))
            instructions = self._disassembler.disasm_lite(code, start)
            self._prices[start] = sum(self._core.cycles(*instruction[2:]) for instruction in instructions)
        return self._prices[start]
