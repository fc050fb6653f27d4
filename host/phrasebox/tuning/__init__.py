"""Compiles viper kernels with LLVM, for Thumb boards and for this computer.

Viper keeps nearly every variable on the stack. The same source, with its registers allocated, runs
several times faster, and goes to a stock board as inline assembler.
"""

ARCHITECTURES = ("armv6m", "armv7emsp")


class Unsupported(Exception):
    """The kernel uses something that is not compiled here, so it stays viper."""
