"""Compiles viper functions with numba, giving `ptr8`, `ptr16` and `ptr32` their MicroPython meaning.

A pointer takes any buffer, loads without sign and stores the low bits. With NUMBA_BOUNDSCHECK=1 it also
checks each index, which viper never does.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import NativeValue, intrinsic, models, overload, register_model, unbox

from phrasebox.standin import POINTER_BITS

_CHECKED = bool(numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]


class Pointer(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(name=f"ptr{bits}")


@register_model(Pointer)
class _PointerModel(models.StructModel):
    def __init__(self, manager: Any, kind: Pointer) -> None:
        super().__init__(manager, kind, [("start", types.voidptr), ("size", types.intp)])


@unbox(Pointer)
def _unbox(kind: Pointer, buffer: Any, c: Any) -> NativeValue:
    view = c.pyapi.alloca_buffer()
    failed = cgutils.is_not_null(c.builder, c.pyapi.get_buffer(buffer, view))
    pointer = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    with c.builder.if_then(c.builder.not_(failed)):
        # A Py_buffer begins with the address, the owner and the length.
        fields = c.builder.bitcast(view, cgutils.intp_t.as_pointer())
        pointer.start = c.builder.inttoptr(c.builder.load(fields), cgutils.voidptr_t)
        pointer.size = c.builder.load(c.builder.gep(fields, [cgutils.intp_t(2)]))
        c.pyapi.release_buffer(view)  # the caller's reference keeps the memory alive
    return NativeValue(pointer._getvalue(), is_error=failed)


def _address(context: Any, builder: Any, kind: Pointer, value: Any, index: Any) -> Any:
    pointer = cgutils.create_struct_proxy(kind)(context, builder, value=value)
    if _CHECKED:
        items = builder.udiv(pointer.size, cgutils.intp_t(kind.bits // 8))
        with builder.if_then(builder.icmp_unsigned(">=", index, items), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("a kernel reached outside its buffer",))
    return builder.gep(builder.bitcast(pointer.start, ir.IntType(kind.bits).as_pointer()), [index])


@intrinsic
def _load(_: Any, pointer: Pointer, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.zext(builder.load(_address(context, builder, pointer, *args)), ir.IntType(64))

    return types.int64(pointer, types.intp), generate


@intrinsic
def _store(_: Any, pointer: Pointer, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        builder.store(builder.trunc(args[2], ir.IntType(pointer.bits)), _address(context, builder, pointer, *args[:2]))
        return context.get_dummy_value()

    return types.void(pointer, types.intp, types.int64), generate


@overload(operator.getitem, jit_options={"forceinline": True})
def _getitem(pointer, index):  # type: ignore[no-untyped-def]  # numba wants the lambda's very signature
    return (lambda pointer, index: _load(pointer, index)) if isinstance(pointer, Pointer) else None


@overload(operator.setitem, jit_options={"forceinline": True})
def _setitem(pointer, index, value):  # type: ignore[no-untyped-def]
    return (lambda pointer, index, value: _store(pointer, index, value)) if isinstance(pointer, Pointer) else None


def compile_viper(function: Callable[..., Any]) -> Callable[..., Any]:
    annotations = [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
    signature = tuple(Pointer(POINTER_BITS[note]) if note in POINTER_BITS else types.int64 for note in annotations)
    # Bounds checks change the code but not numba's cache key.
    dispatcher = numba.njit(cache=not _CHECKED, nogil=True)(function)
    _dispatchers.append(dispatcher)
    return dispatcher.compile(signature)  # the entry point itself, which takes any buffer with no dispatch


_dispatchers: list[Any] = []  # they own the machine code
