"""The pipeline with its matrix products on real ulab, in MicroPython's WebAssembly build under Node.js."""

import ast
from pathlib import Path

from phrasebox.contents import DictionaryFile
from phrasebox.device import tools
from phrasebox.engines.child import ChildEngine
from phrasebox.engines.engine import FRAME_BYTES
from phrasebox.standin import POINTER_BITS

_LAUNCHER = Path(__file__).with_name("launch.mjs")


class UlabEngine(ChildEngine):
    def __init__(self, file: DictionaryFile) -> None:
        super().__init__(file, [tools.node(), str(_LAUNCHER), str(tools.ulab_package()), str(FRAME_BYTES)])

    def _prepare(self, folder: Path) -> None:
        for path in folder.glob("phrasecore/**/*.py"):
            path.write_text(without_viper(path.read_text("utf-8")), "utf-8")


def without_viper(source: str) -> str:
    """That build has no viper, so each kernel gets `guest.viperless`'s decorator in place of its own."""
    lines = source.splitlines()
    for function in ast.walk(ast.parse(source)):
        if isinstance(function, ast.FunctionDef):
            for decorator in function.decorator_list:
                if ast.unparse(decorator) == "micropython.viper":
                    widths = [POINTER_BITS.get(getattr(each.annotation, "id", ""), 0) for each in function.args.args]
                    replacement = f"pointers(*{widths})"
                    lines[decorator.lineno - 1] = lines[decorator.lineno - 1].replace("micropython.viper", replacement)
    return "\n".join(["from viperless import pointers", *lines, ""])
