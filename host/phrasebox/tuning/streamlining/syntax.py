"""What the passes ask of a function's tree."""

import ast
from collections.abc import Callable, Iterator

from phrasebox.standin import POINTER_BITS

_USUAL_TURNS = 4  # of a loop


def statement(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def assigned(*nodes: ast.AST) -> set[str]:
    names = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def weighted(node: ast.AST, weight: int = 1) -> Iterator[tuple[ast.AST, int]]:
    """Each node within, with a guess at how often it runs."""
    yield node, weight
    for child in ast.iter_child_nodes(node):
        yield from weighted(child, weight * _USUAL_TURNS if isinstance(node, ast.For | ast.While) else weight)


def pointer_kinds(function: ast.FunctionDef) -> dict[str, str]:
    """The type of each variable that is a pointer."""
    kinds = {argument.arg: ast.unparse(argument.annotation) for argument in function.args.args if argument.annotation}
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(kind))):
                kinds[name] = kind
    return {name: kind for name, kind in kinds.items() if kind in POINTER_BITS}


def rewritten[Node: ast.AST](tree: Node, rewrite: Callable[[ast.AST], ast.AST | list[ast.stmt] | None]) -> Node:
    """In place, from the leaves up. `rewrite` returns None to keep a node."""

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
            new = rewrite(self.generic_visit(node))
            return node if new is None else new

    Rewriter().generic_visit(tree)
    return tree
