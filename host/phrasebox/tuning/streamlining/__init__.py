"""Rewrites viper as faster viper, for a board that has no assembler.

Viper compiles each expression as it is written, with no optimiser. These passes do what one would, in the source.
"""

import ast

from phrasebox.tuning.streamlining.loops import shorten_loops
from phrasebox.tuning.streamlining.operands import fold_constants, order_operands
from phrasebox.tuning.streamlining.pointers import share_addresses
from phrasebox.tuning.streamlining.registers import use_registers
from phrasebox.viper_source import constants_of, is_viper


def streamlined_source(source: str) -> str:
    module = ast.parse(source)
    for function in filter(is_viper, module.body):
        fold_constants(function, constants_of(module))
        shorten_loops(function)
        share_addresses(function)
        order_operands(function)
        use_registers(function)
    return ast.unparse(ast.fix_missing_locations(module)) + "\n"
