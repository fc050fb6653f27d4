"""A viper function to an object file for this computer, with an entry that CPython can call as a built-in."""

import ast

import llvmlite.binding as llvm
from llvmlite import ir

from phrasebox.tuning.lowering import Lowering, declared
from phrasebox.tuning.optimising import optimised_object
from phrasebox.viper_source import constants_of, is_viper

_WORD, _INT, _BYTE = ir.IntType(64), ir.IntType(32), ir.IntType(8)
_OBJECT = _BYTE.as_pointer()
_VOID = ir.VoidType()
_VIEW_WORDS, _VIEW_LENGTH = 10, 2  # a Py_buffer begins with the address, the owner and the length


def object_code(source: bytes, name: str, machine: llvm.TargetMachine, *, checked: bool) -> bytes:
    """With `checked`, an index outside its buffer raises IndexError."""
    tree = ast.parse(source)
    definition = next(each for each in filter(is_viper, tree.body) if each.name == name)
    module = ir.Module()
    kernel = declared(definition, module, _WORD)
    names = [argument.arg for argument in definition.args.args]
    sizes = {each: _private(module, _WORD(0)) for each in names} if checked else {}
    _GuardedLowering(kernel, constants_of(tree), sizes).run(definition)
    _add_entry(module, kernel, [sizes.get(each) for each in names], returns=definition.returns is not None)
    return optimised_object(module, machine, compact=False)


class _GuardedLowering(Lowering):
    def __init__(self, function: ir.Function, constants: dict[str, int], sizes: dict[str, ir.Value]) -> None:
        super().__init__(function, constants)
        self._sizes = sizes  # in bytes, by argument

    def element(self, name: str, pointer: ir.Value, index: ir.Value) -> ir.Value:
        if self._sizes:
            items = self.code.udiv(self.code.load(self._sizes[name]), _WORD(pointer.type.pointee.width // 8))
            outside = self.code.icmp_unsigned(">=", index, items)
            _raise_if(self.code, outside, "IndexError", "a kernel reached outside its buffer")
        return super().element(name, pointer, index)

    def floor_divide(self, dividend: ir.Value, divisor: ir.Value) -> ir.Value:
        _raise_if(self.code, self.code.icmp_signed("==", divisor, _WORD(0)), "ZeroDivisionError", "in a kernel")
        return super().floor_divide(dividend, divisor)


def _add_entry(module: ir.Module, kernel: ir.Function, sizes: list[ir.Value | None], *, returns: bool) -> None:
    entry = ir.Function(module, ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT.as_pointer(), _WORD]), "phrasebox_entry")
    code = ir.IRBuilder(entry.append_basic_block())
    _, given, count = entry.args
    view = code.alloca(_WORD, _VIEW_WORDS)
    miscounted = code.icmp_signed("!=", count, _WORD(len(sizes)))
    _raise_if(code, miscounted, "TypeError", f"this kernel takes {len(sizes)} arguments")
    arguments = []
    for place, (parameter, size) in enumerate(zip(kernel.args, sizes, strict=True)):
        argument = code.load(code.gep(given, [_WORD(place)]))
        if parameter.type == _WORD:
            arguments.append(_call(code, _WORD, "PyLong_AsLongLong", argument))
            with code.if_then(code.icmp_signed("==", arguments[-1], _WORD(-1)), likely=False):
                _pass_on_error(code)
            continue
        outcome = _call(code, _INT, "PyObject_GetBuffer", argument, view, _INT(0))
        with code.if_then(code.icmp_signed("!=", outcome, _INT(0)), likely=False):
            code.ret(_OBJECT(None))
        arguments.append(code.inttoptr(code.load(view), parameter.type))
        if size is not None:
            code.store(code.load(code.gep(view, [_WORD(_VIEW_LENGTH)])), size)
        _call(code, _VOID, "PyBuffer_Release", view)  # the caller's reference keeps the memory alive
    result = code.call(kernel, arguments)
    _pass_on_error(code)
    if returns:
        code.ret(_call(code, _OBJECT, "PyLong_FromLongLong", result))
    else:
        none = _external(module, "_Py_NoneStruct", _BYTE)
        _call(code, _VOID, "Py_IncRef", none)
        code.ret(none)


def _raise_if(code: ir.IRBuilder, condition: ir.Value, kind: str, message: str) -> None:
    with code.if_then(condition, likely=False):
        letters = bytearray(f"{message}\0".encode())
        text = code.bitcast(_private(code.module, ir.ArrayType(_BYTE, len(letters))(letters)), _OBJECT)
        _call(code, _VOID, "PyErr_SetString", code.load(_external(code.module, f"PyExc_{kind}", _OBJECT)), text)
        code.ret(code.function.return_value.type(None))


def _pass_on_error(code: ir.IRBuilder) -> None:
    with code.if_then(code.icmp_unsigned("!=", _call(code, _OBJECT, "PyErr_Occurred"), _OBJECT(None)), likely=False):
        code.ret(_OBJECT(None))


def _call(code: ir.IRBuilder, result: ir.Type, name: str, *arguments: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return code.call(code.module.globals.get(name) or ir.Function(code.module, kind, name), arguments)


def _external(module: ir.Module, name: str, kind: ir.Type) -> ir.Value:
    return module.globals.get(name) or ir.GlobalVariable(module, kind, name)


def _private(module: ir.Module, value: ir.Constant) -> ir.Value:
    variable = ir.GlobalVariable(module, value.type, module.get_unique_name("private"))
    variable.linkage, variable.initializer = "internal", value
    return variable
