"""One address for neighbouring elements. `tokens[cell + 1]` takes viper nine instructions, and `token[1]` two."""

import ast
import itertools
from collections import Counter
from collections.abc import Iterator

from phrasebox.standin import POINTER_BITS
from phrasebox.tuning.streamlining.syntax import assigned, pointer_kinds, statement, weighted

_Terms = Counter[str]  # a sum of variables, each with its factor
_CONSTANT = ""  # the term with no variable
_Base = tuple[str, tuple[tuple[str, int], ...]]  # a buffer, and the terms of an index but for its constant


def share_addresses(function: ast.FunctionDef) -> None:
    _share(function.body, pointer_kinds(function), (f"address_{number}" for number in itertools.count()))


def _share(block: list[ast.stmt], kinds: dict[str, str], names: Iterator[str]) -> None:
    """An address is worked out before the first statement that uses it, and serves until a variable in it changes."""
    for first in list(block):
        for base in dict.fromkeys(base for base, *_ in _elements(first, kinds)):
            buffer, terms = base
            place = block.index(first)
            steady = _while_unchanged(block[place:], {buffer, *dict(terms)})
            uses = [use[1:] for node in steady for use in _elements(node, kinds) if use[0] == base]
            if sum(weight for _, _, weight in uses) > 1:
                name, least = next(names), min(offset for _, offset, _ in uses)
                block.insert(place, statement(f"{name} = {_address(base, least, kinds[buffer])}"))
                for element, offset, _ in uses:
                    element.value, element.slice = ast.Name(name, ast.Load()), ast.Constant(offset - least)
        if isinstance(first, ast.If | ast.For | ast.While):
            _share(first.body, kinds, names)
            _share(first.orelse, kinds, names)


def _while_unchanged(statements: list[ast.stmt], variables: set[str]) -> list[ast.stmt]:
    return list(itertools.takewhile(lambda each: not assigned(each) & variables, statements))


def _elements(tree: ast.AST, kinds: dict[str, str]) -> Iterator[tuple[_Base, ast.Subscript, int, int]]:
    """Each element whose index is a sum with variables in it: its base, itself, its constant and its weight."""
    for node, weight in weighted(tree):
        match node:
            case ast.Subscript(ast.Name(buffer), index) if buffer in kinds and (terms := _terms(index)):
                offset = terms.pop(_CONSTANT, 0)
                if terms:
                    yield (buffer, tuple(sorted(terms.items()))), node, offset, weight


def _terms(node: ast.expr) -> _Terms | None:
    match node:
        case ast.Constant(int(number)):
            return _Terms({_CONSTANT: number})
        case ast.Name(name):
            return _Terms({name: 1})
        case ast.BinOp(left, operator, right) if (first := _terms(left)) and (second := _terms(right)):
            if isinstance(operator, ast.Add | ast.Sub):
                (first.update if isinstance(operator, ast.Add) else first.subtract)(second)
                return first
            for factor, terms in ((first, second), (second, first)):
                if isinstance(operator, ast.Mult) and set(factor) == {_CONSTANT}:
                    return _Terms({name: factor[_CONSTANT] * each for name, each in terms.items()})
    return None


def _address(base: _Base, offset: int, kind: str) -> str:
    buffer, terms = base
    size = POINTER_BITS[kind] // 8
    parts = [name if factor * size == 1 else f"{name} * {factor * size}" for name, factor in terms]
    return f"{kind}({' + '.join([*parts, f'int({buffer})', *([str(offset * size)] if offset else [])])})"
