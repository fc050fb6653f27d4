"""A `micropython` module for CPython, so that the host runs the firmware's own source."""

import builtins
import sys
import types
from collections.abc import Callable
from typing import Any

POINTER_BITS = {"ptr8": 8, "ptr16": 16, "ptr32": 32}


def _viper(function: Callable[..., Any]) -> Callable[..., Any]:
    # numba takes half a second to import, which commands that run no kernel must not pay.
    from phrasebox.viper import compile_viper

    return compile_viper(function)


def install() -> None:
    module = types.ModuleType("micropython")
    vars(module).update(const=lambda value: value, viper=_viper)
    sys.modules.setdefault("micropython", module)
    for name in POINTER_BITS:
        setattr(builtins, name, name)  # viper's annotations are built in, and never imported
