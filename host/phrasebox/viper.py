"""Viper functions as machine code for this computer, compiled once and then loaded from the user's cache.

With PHRASEBOX_CHECK_BOUNDS=1 each index is checked too, which viper never does.
"""

import ctypes
import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from phrasebox.cache import cache_folder
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically
from phrasecore.kernels import Kernels

_CHECKED = os.environ.get("PHRASEBOX_CHECK_BOUNDS") == "1"
_COMPILER = [Path(__file__).with_name("tuning") / name for name in ("lowering.py", "optimising.py", "extension.py")]
_FROM_PYTHON = (
    *("PyObject_GetBuffer", "PyBuffer_Release", "PyLong_AsLongLong", "PyLong_FromLongLong", "Py_IncRef"),
    *("PyErr_Occurred", "PyErr_SetString", "PyExc_IndexError", "PyExc_TypeError", "PyExc_ZeroDivisionError"),
    "_Py_NoneStruct",
)
_FAST_CALL = 0x80
_DIGEST_BYTES = 32


class _Method(ctypes.Structure):
    """CPython's PyMethodDef."""

    _fields_ = (("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


_owners: list[object] = []  # of each function's machine code and description


def compiled_kernels() -> Kernels:
    """Without the wrappers that wait for a first call, which cost a tenth of a frame's time."""
    kernels = Kernels()
    vars(kernels).update({name: compile_viper(kernel.__wrapped__) for name, kernel in vars(kernels).items()})
    return kernels


@cache
def compile_viper(function: Callable[..., Any]) -> Callable[..., Any]:
    """A pointer takes any contiguous buffer, loads without sign and stores the low bits. Integers have 64 bits."""
    name = function.__name__
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(Path(function.__code__.co_filename), name)))
    engine.finalize_object()
    method = _Method(name.encode(), engine.get_function_address("phrasebox_entry"), _FAST_CALL)
    _owners.extend((engine, method))
    new_function = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(("PyCFunction_NewEx", ctypes.pythonapi))
    return new_function(ctypes.addressof(method), None, None)


def _object_code(path: Path, name: str) -> bytes:
    source = path.read_bytes()
    kept = cache_folder() / "kernels" / f"{name}-{hashlib.sha256(source + _circumstances()).hexdigest()[:24]}"
    with suppress(OSError):
        stored = kept.read_bytes()
        if stored[:_DIGEST_BYTES] == hashlib.sha256(stored[_DIGEST_BYTES:]).digest():
            return stored[_DIGEST_BYTES:]

    from phrasebox.tuning.extension import object_code

    code = object_code(source, name, _machine(), checked=_CHECKED)
    with suppress(OSError, PhraseboxError):  # with nowhere to keep it, each run compiles it
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(kept, hashlib.sha256(code).digest() + code)
    return code


@cache
def _circumstances() -> bytes:
    """All that the code depends on, beside its source."""
    facts = llvm.get_process_triple(), _processor(), llvmlite.__version__, sys.implementation.cache_tag, _CHECKED
    return repr(facts).encode() + b"".join(path.read_bytes() for path in _COMPILER)


@cache
def _processor() -> tuple[str, str]:
    """Its name and features. The first call also readies LLVM."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for name in _FROM_PYTHON:
        llvm.add_symbol(name, ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, name)))
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system
        return llvm.get_host_cpu_name(), ""


def _machine() -> llvm.TargetMachine:
    """A new one each time, since an engine takes it over."""
    name, features = _processor()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(name, features, opt=3, jit=True)
