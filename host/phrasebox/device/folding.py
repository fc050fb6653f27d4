"""Puts each public `const` in place of its name, all through the firmware.

MicroPython folds only a module's own constants, and keeps every public name on the heap in each module that has it.
Lines keep their numbers, so that a board's traceback still points into the source.
"""

import ast
from collections.abc import Iterator

from phrasebox.viper_source import constants_of

_Known = dict[str, dict[str, int]]  # by module, then by name


def folded(sources: dict[str, str]) -> dict[str, str]:
    """`sources` are by module name."""
    modules = {name: ast.parse(source) for name, source in sources.items()}
    known = {
        name: {constant: value for constant, value in constants_of(module).items() if not constant.startswith("_")}
        for name, module in modules.items()
    }
    return {name: _edited(sources[name], _edits(module, known[name], known)) for name, module in modules.items()}


def _edits(module: ast.Module, own: dict[str, int], known: _Known) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    values = own | {"TYPE_CHECKING": 0}
    for statement in module.body:
        match statement:
            case ast.ImportFrom(str(home), names):
                theirs = known.get(home, {})
                for each in names:
                    local, members = each.asname or each.name, known.get(f"{home}.{each.name}", {})
                    values |= {f"{local}.{member}": value for member, value in members.items()}
                    if each.name in theirs:
                        values[local] = theirs[each.name]
                rest = [each for each in names if each.name not in theirs]
                yield statement, ast.unparse(ast.ImportFrom(home, rest, 0)) if rest else ""
            case ast.Assign([ast.Name(name)]) if name in values:
                yield statement, ""
            case _:
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) in values:
                        yield node, f"({values[ast.unparse(node)]})"


def _edited(source: str, edits: Iterator[tuple[ast.stmt | ast.expr, str]]) -> str:
    lines = source.encode().split(b"\n")  # columns count bytes
    for node, text in sorted(edits, key=lambda edit: (edit[0].lineno, edit[0].col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        line = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
        lines[first : last + 1] = [line] + [b""] * (last - first)
    return b"\n".join(lines).decode()
