"""A `micropython` module for CPython, so that the host runs the firmware's own source."""

import builtins
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

POINTER_BITS = {"ptr8": 8, "ptr16": 16, "ptr32": 32}


def _viper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles at the first call: most commands run no kernel, and need not load LLVM."""
    compiled: Callable[..., Any] | None = None

    @functools.wraps(function)
    def kernel(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            from phrasebox.viper import compile_viper

            compiled = compile_viper(function)
        return compiled(*arguments)

    return kernel


def install() -> None:
    module = types.ModuleType("micropython")
    vars(module).update(const=lambda value: value, viper=_viper)
    sys.modules.setdefault("micropython", module)
    for name in POINTER_BITS:
        setattr(builtins, name, name)  # viper's annotations are built in, and never imported
