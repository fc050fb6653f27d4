"""The files that make up the firmware on a board."""

import hashlib
import json
import re
from importlib.metadata import version
from pathlib import Path

import phrasecore
from phrasebox.device.folding import folded
from phrasebox.hardware import Board, project_folder

FOLDER = "phrasebox"  # ours alone, so whatever else is in it can go
IDENTITY = f"{FOLDER}/firmware.json"
MAIN = "main.py"
SETTINGS = "phrasebox.json"

_HOLDS_TWINS = re.compile(rb"^TWINS\b", re.MULTILINE)  # another board's do not compile for this one
_MARK = b"# Phrasebox starts here."


def is_our_main(source: bytes) -> bool:
    return source.startswith(_MARK)


def kernel_sets(board: Board, architecture: str | None) -> tuple[str | None, str]:
    """The board's own twins, and the same with ulab's on top, as `Kernels` names them."""
    own = board.kernels if architecture == board.architecture else None
    return own, f"{own}+ulab" if own else "ulab"


def with_kernels(files: dict[str, bytes], kernels: str | None) -> dict[str, bytes]:
    return files | {IDENTITY: json.dumps(json.loads(files[IDENTITY]) | {"kernels": kernels}).encode()}


def firmware_files(board: Board, architecture: str | None, *, ulab: bool = False) -> dict[str, bytes]:
    """By path on the board, with main.py last. They are compiled for `architecture`, or left as source.

    With `ulab`, its twins are among the files, but are not yet chosen.
    """
    kernels, _ = kernel_sets(board, architecture)
    sources = _sources(board, [kernels, "ulab"] if ulab else [kernels])
    if architecture:
        files = _compiled(sources, architecture)
    else:
        files = {f"{FOLDER}/{name}": path.read_bytes() for name, path in sources.items()}
    build = hashlib.sha256(b"".join(path.read_bytes() for path in sources.values())).hexdigest()[:8]
    identity = {"board": board.name, "firmware": f"{version('phrasebox')}+{build}", "kernels": kernels}
    files[IDENTITY] = json.dumps(identity).encode()
    return files | {MAIN: (project_folder("firmware") / MAIN).read_bytes()}


def _compiled(sources: dict[str, Path], architecture: str) -> dict[str, bytes]:
    from phrasebox.device.tools import board_source, compile_source

    stems = {name: name.removesuffix(".py") for name in sources}
    texts = folded({stems[name].replace("/", "."): board_source(path, architecture) for name, path in sources.items()})
    return {
        f"{FOLDER}/{stem}.mpy": compile_source(text, architecture, name)
        for (name, stem), text in zip(stems.items(), texts.values(), strict=True)
    }


def _sources(board: Board, twins: list[str | None]) -> dict[str, Path]:
    sources = {"board.py": board.file}
    for package in (Path(phrasecore.__file__).parent, project_folder("firmware") / "handheld"):
        for path in sorted(package.rglob("*.py")):
            if path.stem in twins or not _HOLDS_TWINS.search(path.read_bytes()):
                sources[path.relative_to(package.parent).as_posix()] = path
    return sources
