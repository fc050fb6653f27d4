"""Fewer and cheaper turns of a loop. Viper spends 17 instructions on each turn of a `for`."""

import ast
import copy

from phrasebox.tuning.streamlining.syntax import assigned, expression, rewritten, statement

_MOST_NODES = 700  # in an unrolled body, since machine code takes RAM too
_MOST_COPIES = 8
_BLIND_COPIES = 4  # of a small body when the bounds are not known, with a second loop for the rest


def shorten_loops(function: ast.FunctionDef) -> None:
    """Each plain innermost `for` does several turns at once, or all of them."""
    outliving = _read_outside_their_loops(function)

    def shorten(node: ast.AST) -> list[ast.stmt] | None:
        match node:
            case ast.For(ast.Name(counter), ast.Call(ast.Name("range"), [_] | [_, _] as bounds), body, []):
                nodes = [each for inner in body for each in ast.walk(inner)]
                jumps = any(isinstance(each, ast.For | ast.While | ast.Break | ast.Continue) for each in nodes)
                if not jumps and counter not in outliving | assigned(*body):
                    first, end = [ast.Constant(0), *bounds][-2:]
                    return _unrolled(counter, first, end, body, min(_MOST_NODES // len(nodes) or 1, _MOST_COPIES))
        return None

    rewritten(function, shorten)


def _read_outside_their_loops(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    names = {name for child in ast.iter_child_nodes(node) for name in _read_outside_their_loops(child)}
    return names - assigned(node.target) if isinstance(node, ast.For) else names


def _unrolled(counter: str, first: ast.expr, end: ast.expr, body: list[ast.stmt], most: int) -> list[ast.stmt]:
    def loop(test: str, copies: int) -> ast.stmt:
        turns = [
            each for turn in range(copies) for each in _with(counter, f"{counter} + {turn}" if turn else counter, body)
        ]
        return ast.While(expression(test), [*turns, statement(f"{counter} = {counter} + {copies}")], [])

    start = statement(f"{counter} = {ast.unparse(first)}")
    match first, end:
        case ast.Constant(int(low)), ast.Constant(int(high)) if 0 < high - low <= most:
            return [each for turn in range(low, high) for each in _with(counter, str(turn), body)]
        case ast.Constant(int(low)), ast.Constant(int(high)):
            return [start, loop(f"{counter} < {high}", max(n for n in range(1, most + 1) if (high - low) % n == 0))]
    several = [loop(f"{counter} + {_BLIND_COPIES} <= {counter}_end", _BLIND_COPIES)] if most == _MOST_COPIES else []
    return [statement(f"{counter}_end = {ast.unparse(end)}"), start, *several, loop(f"{counter} < {counter}_end", 1)]


def _with(counter: str, value: str, body: list[ast.stmt]) -> list[ast.stmt]:
    def replace(node: ast.AST) -> ast.AST | None:
        return expression(value) if isinstance(node, ast.Name) and node.id == counter else None

    return rewritten(ast.Module(copy.deepcopy(body), []), replace).body
