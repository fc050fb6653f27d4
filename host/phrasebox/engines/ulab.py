"""The pipeline with its matrix products on real ulab, in MicroPython's WebAssembly build under Node.js."""

import ast
from pathlib import Path

from phrasebox.contents import DictionaryFile
from phrasebox.device import tools
from phrasebox.engines.child import ChildEngine
from phrasebox.engines.engine import FRAME_BYTES
from phrasebox.standin import POINTER_BITS
from phrasebox.viper_source import is_viper

_LAUNCHER = Path(__file__).with_name("launch.mjs")


class UlabEngine(ChildEngine):
    def __init__(self, file: DictionaryFile) -> None:
        super().__init__(file, [tools.node(), str(_LAUNCHER), str(tools.ulab_package()), str(FRAME_BYTES)])

    def _prepare(self, folder: Path) -> None:
        for path in folder.glob("phrasecore/**/*.py"):
            path.write_text(without_viper(path.read_text("utf-8")), "utf-8")


def without_viper(source: str) -> str:
    """That build has no viper, so each kernel gets `guest.viperless`'s decorator in place of its own."""
    module = ast.parse(source)
    for function in filter(is_viper, ast.walk(module)):
        widths = [POINTER_BITS.get(getattr(each.annotation, "id", ""), 0) for each in function.args.args]
        function.decorator_list = [ast.parse(f"pointers(*{widths})", mode="eval").body]
    return f"from viperless import pointers\n{ast.unparse(module)}\n"
