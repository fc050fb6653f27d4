"""The files that make up the firmware on a board."""

import hashlib
import json
import re
from importlib.metadata import version
from pathlib import Path

import phrasecore
from phrasebox.hardware import Board, project_folder

FOLDER = "phrasebox"  # ours alone, so whatever else is in it can go
MAIN = "main.py"
SETTINGS = "phrasebox.json"

_HOLDS_TWINS = re.compile(rb"^TWINS\b", re.MULTILINE)  # another board's do not compile for this one
_MARK = b"# Phrasebox starts here."


def is_our_main(source: bytes) -> bool:
    return source.startswith(_MARK)


def firmware_files(board: Board, architecture: str | None) -> dict[str, bytes]:
    """By path on the board, with main.py last. They are compiled for `architecture`, or left as source."""
    from phrasebox.device.tools import cross_compile

    kernels = board.kernels if architecture == board.architecture else None
    sources = _sources(board, kernels)
    files = {
        f"{FOLDER}/{name.removesuffix('.py')}.mpy" if architecture else f"{FOLDER}/{name}": (
            cross_compile(path, architecture, name) if architecture else path.read_bytes()
        )
        for name, path in sources.items()
    }
    build = hashlib.sha256(b"".join(path.read_bytes() for path in sources.values())).hexdigest()[:8]
    identity = {"board": board.name, "firmware": f"{version('phrasebox')}+{build}", "kernels": kernels}
    files[f"{FOLDER}/firmware.json"] = json.dumps(identity).encode()
    return files | {MAIN: (project_folder("firmware") / MAIN).read_bytes()}


def _sources(board: Board, kernels: str | None) -> dict[str, Path]:
    sources = {"board.py": board.file}
    for package in (Path(phrasecore.__file__).parent, project_folder("firmware") / "handheld"):
        for path in sorted(package.rglob("*.py")):
            if path.stem == kernels or not _HOLDS_TWINS.search(path.read_bytes()):
                sources[path.relative_to(package.parent).as_posix()] = path
    return sources
