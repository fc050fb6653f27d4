"""An emulated Cortex-M, with just enough of MicroPython's runtime to call viper and assembler functions."""

import operator
import struct
from collections.abc import Callable, Sequence

import unicorn
from unicorn import arm_const

from phrasebox.emulation.cores import Core
from phrasebox.emulation.meter import Meter

_CODE_BYTES = 0x10000
_RAM, _RAM_BYTES = 0x2000_0000, 64 << 20
_STACK, _STACK_BYTES = 0x1000_0000, 4096  # half of an RP2040's; a kernel that needs more faults
_THUMB = 1
_RETURN = struct.pack("<H", 0x4770)  # bx lr

_ARGUMENTS = [arm_const.UC_ARM_REG_R0 + number for number in range(4)]
_PRESERVED = [arm_const.UC_ARM_REG_R0 + number for number in range(4, 12)]

# Entries of MicroPython's table of helpers. Arguments are passed raw, so the two converters change nothing.
_HELPERS = 50
_FROM_OBJECT, _TO_OBJECT, _FLOOR_DIVIDE, _MODULO = 3, 4, 46, 47


class Fault(Exception):
    """The code did what would crash a board or corrupt its heap."""


class Processor:
    def __init__(self, core: Core) -> None:
        self._machine = machine = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        machine.ctl_set_cpu_model(core.model)
        for start, size in ((0, _CODE_BYTES), (_STACK, _STACK_BYTES), (_RAM, _RAM_BYTES)):
            machine.mem_map(start, size)
        self.meter = Meter(machine, core, _CODE_BYTES)
        self.read, self.write = machine.mem_read, machine.mem_write
        self._code_end = 16
        self.free = _RAM
        self._stop = self.load(_RETURN)

        helpers = [0] * _HELPERS
        helpers[_FROM_OBJECT] = helpers[_TO_OBJECT] = self.load(_RETURN) | _THUMB
        helpers[_FLOOR_DIVIDE] = self._helper(operator.floordiv)
        helpers[_MODULO] = self._helper(operator.mod)
        # A function object leads to its module's context, that to its constants, and the first to the helpers.
        constants = self._words([self._words(helpers)])
        self._function_object = self._words([0, self._words([0, 0, 0, constants])])

    def load(self, code: bytes) -> int:
        address = self._code_end
        self.write(address, code)
        self._code_end += len(code) + -len(code) % 16
        return address

    def reserve(self, data: bytes, misalignment: int = 0) -> int:
        """Copy to free RAM. Setting `free` back releases it."""
        address = self.free + -self.free % 4 + misalignment
        self.write(address, data)
        self.free = address + len(data)
        return address

    def call_viper(self, address: int, *arguments: int) -> int:
        return self.call(address, self._function_object, len(arguments), 0, self._words(arguments))

    def call(self, address: int, *arguments: int) -> int:
        machine = self._machine
        kept = {register: 0x01010101 * register for register in _PRESERVED}
        kept[arm_const.UC_ARM_REG_SP] = _STACK + _STACK_BYTES
        for register, value in (*zip(_ARGUMENTS, arguments, strict=False), *kept.items()):
            machine.reg_write(register, value & 0xFFFFFFFF)
        machine.reg_write(arm_const.UC_ARM_REG_LR, self._stop | _THUMB)
        try:
            machine.emu_start(address | _THUMB, self._stop)
        except unicorn.UcError as error:
            raise Fault(str(error)) from None
        if any(machine.reg_read(register) != value for register, value in kept.items()):
            raise Fault("it changed a register that belongs to its caller")
        return self._signed(_ARGUMENTS[0])

    def _signed(self, register: int) -> int:
        return (self._machine.reg_read(register) ^ 1 << 31) - (1 << 31)

    def _words(self, values: Sequence[int]) -> int:
        return self.reserve(struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values)))

    def _helper(self, function: Callable[[int, int], int]) -> int:
        def run(*_: object) -> None:
            self._machine.reg_write(_ARGUMENTS[0], function(*map(self._signed, _ARGUMENTS[:2])) & 0xFFFFFFFF)

        address = self.load(_RETURN)
        self._machine.hook_add(unicorn.UC_HOOK_CODE, run, begin=address, end=address)
        return address | _THUMB
