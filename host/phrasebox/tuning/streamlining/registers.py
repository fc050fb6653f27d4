"""Viper keeps a function's first two arguments in registers. Each outermost loop borrows them for its busiest two."""

import ast
from collections import Counter

from phrasebox.tuning.streamlining.syntax import assigned, expression, pointer_kinds, rewritten, statement, weighted

_REGISTERS = 2


def use_registers(function: ast.FunctionDef) -> None:
    arguments = function.args.args
    kinds = pointer_kinds(function)
    known = {argument.arg for argument in arguments}
    numbers = (known | assigned(function)) - _truths(function)
    registers = {f"register_{n}": kinds.get(argument.arg, "int") for n, argument in enumerate(arguments[:_REGISTERS])}
    body = []
    for register, argument in zip(registers, arguments, strict=False):
        body.append(statement(f"{argument.arg} = {register}"))
        argument.arg = register
    for each in function.body[ast.get_docstring(function) is not None :]:
        changed = assigned(each)
        lent = dict(zip(_busiest(each, numbers), registers, strict=False))
        for name, register in lent.items():
            if name in known:
                body.append(statement(f"{register} = {registers[register]}({name})"))
        body.append(_renamed(each, lent, kinds, registers))
        for name, register in lent.items():
            if name in changed:
                body.append(statement(f"{name} = {kinds.get(name, 'int')}({register})"))
        known |= changed
    function.body = body


def _truths(function: ast.FunctionDef) -> set[str]:
    """Variables that hold a comparison, which to viper is another type."""
    assignments = (node for node in ast.walk(function) if isinstance(node, ast.Assign))
    return assigned(*(node for node in assignments if isinstance(node.value, ast.Compare)))


def _busiest(loop: ast.stmt, variables: set[str]) -> list[str]:
    if not isinstance(loop, ast.For | ast.While):
        return []
    counters = assigned(*(node.target for node in ast.walk(loop) if isinstance(node, ast.For)))  # they take no cast
    uses: Counter[str] = Counter()
    for node, weight in weighted(loop):
        if isinstance(node, ast.Name) and node.id in variables - counters:
            uses[node.id] += weight
    return [name for name, _ in uses.most_common(_REGISTERS)]


def _renamed(loop: ast.stmt, lent: dict[str, str], kinds: dict[str, str], registers: dict[str, str]) -> ast.stmt:
    """A register keeps its argument's type, so values are cast on their way in and out, which costs nothing."""

    def rename(node: ast.AST) -> ast.AST | list[ast.stmt] | None:
        match node:
            case ast.Name(name, ast.Load()) if name in lent:
                return expression(f"{kinds.get(name, 'int')}({lent[name]})")
            case ast.Assign([ast.Name(name)], value) if name in lent:
                return statement(f"{lent[name]} = {registers[lent[name]]}({ast.unparse(value)})")
        return None

    return rewritten(loop, rename)
