"""A module of viper kernels to one of inline assembler, with the same names."""

import ast
import itertools
import struct
from contextlib import suppress
from functools import cache

from phrasebox.tuning import Unsupported
from phrasebox.tuning.machine_code import REGISTER_ARGUMENTS, machine_code
from phrasebox.viper_source import constants_of, is_viper

# The jump past the code is a `bl` for its reach. The assembler's own entry has saved the link register.
_ASSEMBLER = """
@micropython.asm_thumb
def {name}({registers}):
    bl(CODE)
    bl(END)
    align(4)
    label(CODE)
    data(2, {halfwords})
    label(END)
"""
# Stores three arguments and returns the address after them.
_SPILL = """
@micropython.asm_thumb
def _spill(r0, r1, r2, r3):
    str(r1, [r0, 0])
    str(r2, [r0, 4])
    str(r3, [r0, 8])
    add(r0, 12)
"""
# Native, since bytecode with this many variables would look for room on the heap at every call.
_WRAPPER = """
_{name}_arguments = bytearray({size})
@micropython.native
def {name}({parameters}):
    {spills}
    return _{name}({direct}, _{name}_arguments)
"""
_SPILLED_AT_ONCE = REGISTER_ARGUMENTS - 1


@cache
def tuned_source(source: str, architecture: str) -> str:
    module = ast.parse(source)
    constants = constants_of(module)
    parts = []
    for statement in module.body:
        text = ast.unparse(statement)
        if is_viper(statement):
            with suppress(Unsupported):
                text = _assembler(statement, machine_code(statement, constants, architecture))
        if "_spill(" in text and _SPILL not in parts:
            parts.append(_SPILL)
        parts.append(text)
    return "\n".join(parts) + "\n"


def _assembler(definition: ast.FunctionDef, code: bytes) -> str:
    name = definition.name
    parameters = [argument.arg for argument in definition.args.args]
    halfwords = ", ".join(hex(halfword) for (halfword,) in struct.iter_unpack("<H", code))
    registers = ", ".join(f"r{number}" for number in range(min(len(parameters), REGISTER_ARGUMENTS)))
    if len(parameters) <= REGISTER_ARGUMENTS:
        return _ASSEMBLER.format(name=name, registers=registers, halfwords=halfwords)
    direct, spilled = parameters[: REGISTER_ARGUMENTS - 1], parameters[REGISTER_ARGUMENTS - 1 :]
    groups = list(itertools.zip_longest(*[iter(spilled)] * _SPILLED_AT_ONCE, fillvalue="0"))
    spills = f"_{name}_arguments"
    for group in groups:
        spills = f"_spill({spills}, {', '.join(group)})"
    return _ASSEMBLER.format(name=f"_{name}", registers=registers, halfwords=halfwords) + _WRAPPER.format(
        name=name,
        size=4 * _SPILLED_AT_ONCE * len(groups),
        parameters=", ".join(parameters),
        spills=spills,
        direct=", ".join(direct),
    )
