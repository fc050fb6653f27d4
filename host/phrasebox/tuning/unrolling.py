"""Writes out the loops that a twin marks, since viper pays dearly for a loop, and the assembler has none.

`for k in unrolled(N)` becomes N copies of its body, and a list made by `variables(N)` becomes N variables.
`unrolled` takes what `range` does.
"""

import ast
import copy

from phrasebox.viper_source import constants_of, evaluated


class _Unroller(ast.NodeTransformer):
    def __init__(self, constants: dict[str, int]) -> None:
        self._constants = constants
        self._counters: dict[str, int] = {}
        self._lists: set[str] = set()

    def visit_For(self, loop: ast.For) -> ast.AST | list[ast.stmt]:
        match loop:
            case ast.For(ast.Name(counter), ast.Call(ast.Name("unrolled"), bounds)):
                copies = []
                turns = range(*(evaluated(bound, self._constants | self._counters) for bound in bounds))
                for self._counters[counter] in turns:
                    copies += self.visit(ast.Module(copy.deepcopy(loop.body), [])).body
                del self._counters[counter]
                return copies
        return self.generic_visit(loop)

    def visit_Assign(self, statement: ast.Assign) -> ast.AST | None:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("variables"))):
                self._lists.add(name)
                return None
        return self.generic_visit(statement)

    def visit_Subscript(self, item: ast.Subscript) -> ast.AST:
        if isinstance(item.value, ast.Name) and item.value.id in self._lists:
            return ast.Name(f"{item.value.id}_{evaluated(item.slice, self._counters)}", item.ctx)
        return self.generic_visit(item)

    def visit_Name(self, name: ast.Name) -> ast.AST:
        return ast.Constant(self._counters[name.id]) if name.id in self._counters else name


def unrolled_source(source: str) -> str:
    module = ast.parse(source)
    return ast.unparse(_Unroller(constants_of(module)).visit(module)) + "\n"
