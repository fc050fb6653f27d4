"""Expressions in the form that viper compiles best."""

import ast

from phrasebox.tuning.streamlining.syntax import expression, rewritten
from phrasebox.viper_source import evaluated

_COMMUTING = ast.Add | ast.Mult | ast.BitAnd | ast.BitOr | ast.BitXor
_MIRRORED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}


def fold_constants(function: ast.FunctionDef, constants: dict[str, int]) -> None:
    """Also writes out `+=` and its like, so that the later passes see every read."""

    def fold(node: ast.AST) -> ast.AST | None:
        match node:
            case ast.Name(name) if name in constants:
                return ast.Constant(constants[name])
            case ast.BinOp(ast.Constant(), _, ast.Constant()) | ast.UnaryOp(ast.USub(), ast.Constant()):
                return ast.Constant(evaluated(node, {}))
            case ast.AugAssign(target, operator, value):
                return ast.Assign([target], ast.BinOp(expression(ast.unparse(target)), operator, value), lineno=0)
        return None

    rewritten(function, fold)


def order_operands(function: ast.FunctionDef) -> None:
    """The left operand is spilled while the right is worked out, so the simpler one goes on the right."""

    def order(node: ast.AST) -> ast.AST | None:
        match node:
            case ast.BinOp(left, operator, right) if isinstance(operator, _COMMUTING) and _size(left) < _size(right):
                return ast.BinOp(right, operator, left)
            case ast.Compare(left, [comparison], [right]) if _size(left) < _size(right):
                return ast.Compare(right, [_MIRRORED[type(comparison)]()], [left])
        return None

    rewritten(function, order)


def _size(node: ast.expr) -> int:
    return 0 if isinstance(node, ast.Constant) else 1 if isinstance(node, ast.Name) else 2
