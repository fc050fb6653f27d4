"""A viper function to optimised Thumb machine code that runs at any address and calls nothing."""

import ast
import inspect
from collections.abc import Mapping

import llvmlite.binding as llvm
from llvmlite import ir

from phrasebox.tuning import Unsupported
from phrasebox.tuning.lowering import WORD, lower
from phrasebox.tuning.optimising import optimised_object

REGISTER_ARGUMENTS = 4  # the most that inline assembler takes

# The M4's instructions are what mpy-cross means by armv7emsp, and the M33 has them all.
_TARGETS = {"armv6m": ("thumbv6m-none-eabi", "cortex-m0plus"), "armv7emsp": ("thumbv7em-none-eabi", "cortex-m4")}


def machine_code(definition: ast.FunctionDef, constants: Mapping[str, int], architecture: str) -> bytes:
    """The code starts at its first byte. With over four arguments, the fourth points to itself and the rest."""
    triple, core = _TARGETS[architecture]
    module = ir.Module()
    divide = None
    if architecture == "armv6m":
        [source] = ast.parse(inspect.getsource(_floor_divide)).body
        assert isinstance(source, ast.FunctionDef)
        divide = lower(source, module, {})
    _add_entry(module, lower(definition, module, constants, divide))

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(core, "-fpregs", opt=3, codemodel="small")
    linkable = llvm.ObjectFileRef.from_data(optimised_object(module, machine, compact=True))
    names = []
    code = b""
    for section in linkable.sections():
        names.append(section.name())
        if section.name() == b".text":
            code = section.data()
    if b".rel.text" in names:
        raise Unsupported("code that needs a library")
    return code


def _add_entry(module: ir.Module, kernel: ir.Function) -> None:
    kinds = [argument.type for argument in kernel.args]
    direct = len(kinds) if len(kinds) <= REGISTER_ARGUMENTS else REGISTER_ARGUMENTS - 1
    entry = ir.Function(module, ir.FunctionType(WORD, [*kinds[:direct], WORD.as_pointer()]), "phrasebox.entry")
    code = ir.IRBuilder(entry.append_basic_block())
    *arguments, spilled = entry.args
    for place, kind in enumerate(kinds[direct:]):
        arguments.append(code.load(code.bitcast(code.gep(spilled, [WORD(place)]), kind.as_pointer())))
    code.ret(code.call(kernel, arguments))


def _floor_divide(dividend: int, divisor: int) -> int:
    """Long division, compiled like a kernel for the core that has no instruction for it."""
    if divisor < 0:
        dividend = -dividend
        divisor = -divisor
    sign = dividend >> 31
    dividend ^= sign  # floor(-n / d) is ~(~-n / d)
    quotient = 0
    for bit in range(30, -1, -1):
        if dividend >> bit >= divisor:
            dividend -= divisor << bit
            quotient |= 1 << bit
    return quotient ^ sign
