"""Reading the source of viper modules."""

import ast
from typing import TypeGuard


def is_viper(node: ast.AST) -> TypeGuard[ast.FunctionDef]:
    return isinstance(node, ast.FunctionDef) and "micropython.viper" in map(ast.unparse, node.decorator_list)


def evaluated(expression: ast.expr, names: dict[str, int]) -> int:
    return eval(ast.unparse(expression), {}, names)


def constants_of(module: ast.Module) -> dict[str, int]:
    """Its own `const` integers, which are all that MicroPython folds into a function."""
    constants: dict[str, int] = {}
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                constants[name] = evaluated(value, constants)
    return constants
