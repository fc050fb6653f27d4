"""A viper function to LLVM's intermediate form, with viper's meaning."""

import ast
from collections.abc import Callable, Mapping

from llvmlite import ir

from phrasebox.standin import POINTER_BITS
from phrasebox.tuning import Unsupported

WORD = ir.IntType(32)

_ARITHMETIC = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.LShift: "shl",
    ast.RShift: "ashr",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


def lower(
    definition: ast.FunctionDef, module: ir.Module, constants: Mapping[str, int], divide: ir.Function | None = None
) -> ir.Function:
    """For a 32-bit board. `divide` does `//`, on a core that cannot."""
    function = declared(definition, module, WORD)
    Lowering(function, constants, divide).run(definition)
    return function


def declared(definition: ast.FunctionDef, module: ir.Module, word: ir.IntType) -> ir.Function:
    """The function with no body yet. `word` is viper's `int`."""
    kinds = [_kind(argument, word) for argument in definition.args.args]
    function = ir.Function(module, ir.FunctionType(word, kinds), module.get_unique_name(definition.name))
    function.linkage = "internal"
    function.attributes.add("alwaysinline")
    for argument in function.args:
        if argument.type != word:
            argument.add_attribute("noalias")  # a kernel's buffers never overlap, which the tests check
    return function


def _kind(argument: ast.arg, word: ir.IntType) -> ir.Type:
    name = ast.unparse(argument.annotation) if argument.annotation else "object"
    if name in POINTER_BITS:
        return ir.IntType(POINTER_BITS[name]).as_pointer()
    if name != "int":
        raise Unsupported(f"line {argument.lineno}: an argument of type {name}")
    return word


def _unsupported(node: ast.stmt | ast.expr) -> Unsupported:
    return Unsupported(f"line {node.lineno}: {ast.unparse(node).splitlines()[0]}")


class Lowering:
    def __init__(self, function: ir.Function, constants: Mapping[str, int], divide: ir.Function | None = None) -> None:
        self._function = function
        self._word = function.return_value.type
        self._constants = constants
        self._divide = divide
        self._entry = ir.IRBuilder(function.append_basic_block())  # holds the variables
        self.code = ir.IRBuilder(function.append_basic_block())
        self._variables: dict[str, ir.AllocaInstr] = {}
        self._loops: list[tuple[ir.Block, ir.Block]] = []  # where `continue` and `break` go

    def run(self, definition: ast.FunctionDef) -> None:
        start = self.code.block
        for argument, value in zip(definition.args.args, self._function.args, strict=True):
            self._assign(ast.Name(argument.arg), value)
        self._statements(definition.body)
        self.code.ret(self._word(0))
        self._entry.branch(start)

    def _statements(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        code = self.code
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Assign(targets, value):
                result = self._value(value)
                for target in targets:
                    self._assign(target, result)
            case ast.AugAssign(target, operator, value):
                self._assign(target, self._integer(ast.copy_location(ast.BinOp(target, operator, value), node)))
            case ast.If(test, body, orelse):
                with code.if_else(self._truth(test)) as (then, otherwise):
                    with then:
                        self._statements(body)
                    with otherwise:
                        self._statements(orelse)
            case ast.While(test, body, []):
                self._loop(lambda: self._truth(test), lambda: self._statements(body), lambda: None)
            case ast.For(target, ast.Call(ast.Name("range"), bounds), body, []):
                self._range(target, bounds, body)
            case ast.Continue() | ast.Break():
                code.branch(self._loops[-1][isinstance(node, ast.Break)])
                code.position_at_end(code.append_basic_block())
            case ast.Return(value):
                code.ret(self._integer(value) if value else self._word(0))
                code.position_at_end(code.append_basic_block())
            case _:
                raise _unsupported(node)

    def _loop(self, test: Callable[[], ir.Value], body: Callable[[], None], step: Callable[[], object]) -> None:
        code = self.code
        top, inside, again, after = (code.append_basic_block() for _ in range(4))
        code.branch(top)
        code.position_at_end(top)
        code.cbranch(test(), inside, after)
        code.position_at_end(inside)
        self._loops.append((again, after))
        body()
        self._loops.pop()
        code.branch(again)
        code.position_at_end(again)
        step()
        code.branch(top)
        code.position_at_end(after)

    def _range(self, target: ast.expr, bounds: list[ast.expr], body: list[ast.stmt]) -> None:
        code = self.code
        values = [self._integer(bound) for bound in bounds]
        first, end, step = [self._word(0), *values, self._word(1)] if len(values) == 1 else [*values, self._word(1)][:3]
        counter = self._entry.alloca(self._word)
        code.store(first, counter)

        def more() -> ir.Value:
            below, above = (code.icmp_signed(comparison, code.load(counter), end) for comparison in "<>")
            return code.select(code.icmp_signed(">", step, self._word(0)), below, above)

        def inside() -> None:
            self._assign(target, code.load(counter))
            self._statements(body)

        self._loop(more, inside, lambda: code.store(code.add(code.load(counter), step, flags=["nsw"]), counter))

    def _assign(self, target: ast.expr, value: ir.Value) -> None:
        if isinstance(target, ast.Name):
            if target.id not in self._variables:
                self._variables[target.id] = self._entry.alloca(value.type)
            self.code.store(value, self._variables[target.id])
        else:
            address = self._address(target)
            self.code.store(self.code.trunc(value, address.type.pointee), address)

    def _address(self, node: ast.expr) -> ir.Value:
        if not isinstance(node, ast.Subscript):
            raise _unsupported(node)
        return self.element(ast.unparse(node.value), self._value(node.value), self._integer(node.slice))

    def element(self, name: str, pointer: ir.Value, index: ir.Value) -> ir.Value:
        return self.code.gep(pointer, [index], inbounds=True)

    def _truth(self, node: ast.expr) -> ir.Value:
        return self.code.icmp_signed("!=", self._integer(node), self._word(0))

    def _integer(self, node: ast.expr) -> ir.Value:
        value = self._value(node)
        if value.type != self._word:
            raise _unsupported(node)
        return value

    def _value(self, node: ast.expr) -> ir.Value:
        code = self.code
        match node:
            case ast.Constant(int(number)):
                return self._word(int(number))
            case ast.Name(name) if name in self._variables:
                return code.load(self._variables[name])
            case ast.Name(name) if name in self._constants:
                return self._word(self._constants[name])
            case ast.Call(ast.Name("int"), [value]):
                return self._integer(value)
            case ast.Subscript():
                return code.zext(code.load(self._address(node)), self._word)
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return getattr(code, _ARITHMETIC[type(operator)])(self._integer(left), self._integer(right))
            case ast.BinOp(left, ast.FloorDiv(), right):
                return self.floor_divide(self._integer(left), self._integer(right))
            case ast.BinOp(left, ast.Mod(), right):
                dividend, divisor = self._integer(left), self._integer(right)
                return code.sub(dividend, code.mul(self.floor_divide(dividend, divisor), divisor))
            case ast.UnaryOp(ast.USub(), operand):
                return code.neg(self._integer(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                return code.not_(self._integer(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return code.zext(code.not_(self._truth(operand)), self._word)
            case ast.Compare(left, [operator], [right]) if type(operator) in _COMPARISONS:
                comparison = _COMPARISONS[type(operator)]
                return code.zext(code.icmp_signed(comparison, self._integer(left), self._integer(right)), self._word)
            case ast.Compare(left, [first, _, *_] as operators, [middle, *others]):
                links = [ast.Compare(left, [first], [middle]), ast.Compare(middle, operators[1:], others)]
                return self._value(ast.BoolOp(ast.And(), [ast.copy_location(link, node) for link in links]))
            case ast.BoolOp(operator, [first, *others]):
                # Nothing here has side effects, so the first operand can be read twice.
                rest = ast.BoolOp(operator, others) if len(others) > 1 else others[0]
                return self._choose(first, *((rest, first) if isinstance(operator, ast.And) else (first, rest)))
            case ast.IfExp(test, chosen, otherwise):
                return self._choose(test, chosen, otherwise)
        raise _unsupported(node)

    def _choose(self, test: ast.expr, chosen: ast.expr, otherwise: ast.expr) -> ir.Value:
        result = self._entry.alloca(self._word)
        with self.code.if_else(self._truth(test)) as branches:
            for branch, value in zip(branches, (chosen, otherwise), strict=True):
                with branch:
                    self.code.store(self._integer(value), result)
        return self.code.load(result)

    def floor_divide(self, dividend: ir.Value, divisor: ir.Value) -> ir.Value:
        code = self.code
        if self._divide:
            return code.call(self._divide, [dividend, divisor])
        inexact = code.icmp_signed("!=", code.srem(dividend, divisor), self._word(0))
        negative = code.icmp_signed("<", code.xor(dividend, divisor), self._word(0))
        return code.sub(code.sdiv(dividend, divisor), code.zext(code.and_(inexact, negative), self._word))
