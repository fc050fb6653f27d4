"""The programs that stand in for a board. Each is fetched on first use and kept in the user's cache."""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from phrasebox import tuning
from phrasebox.cache import cache_folder
from phrasebox.errors import PhraseboxError

MICROPYTHON_VERSION = "1.29.0"
NODE_VERSION = "26"
ULAB_PACKAGE = "@micropython/micropython-webassembly-pyscript"
ULAB_VERSION = "1.29.0-6"  # pinned, since some releases have no ulab


def micropython() -> Path:
    """The Unix port of MicroPython, with viper."""
    if chosen := os.environ.get("PHRASEBOX_MICROPYTHON"):
        if found := shutil.which(chosen):
            return Path(found).absolute()
        raise PhraseboxError(f'PHRASEBOX_MICROPYTHON is "{chosen}", which is not a program. Correct it or unset it.')
    if os.name != "posix" or platform.machine() != "x86_64":
        raise PhraseboxError(
            "MicroPython runs viper code only on x86-64 Linux and macOS. "
            "Use such a computer, or the host engine, which gives the same answers."
        )
    advice = "Check the network, or install it yourself and set PHRASEBOX_MICROPYTHON to the program."
    return _from_conda_forge("micropython", MICROPYTHON_VERSION, advice) / "bin" / "micropython"


def ulab_package() -> Path:
    """The folder of MicroPython's WebAssembly build, which has ulab."""

    def fetch(folder: Path) -> None:
        npm = _node_program("npm")
        path = os.pathsep.join([os.path.dirname(npm), *os.get_exec_path()])  # where npm looks for node
        options = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        command = [npm, "install", *options, f"{ULAB_PACKAGE}@{ULAB_VERSION}"]
        done = subprocess.run(command, capture_output=True, env=os.environ | {"PATH": path})
        if done.returncode:
            raise OSError(done.stderr.decode(errors="replace"))

    return _fetched(f"ulab-{ULAB_VERSION}", fetch, "Check the network and try again.") / "node_modules" / ULAB_PACKAGE


def node() -> str:
    return _node_program("node")


def board_source(path: Path, architecture: str) -> str:
    """A module as a board gets it: marked loops are unrolled, and other viper is tuned for its core."""
    source = path.read_text("utf-8")
    if " in unrolled(" in source:
        from phrasebox.tuning.unrolling import unrolled_source

        return unrolled_source(source)
    if architecture in tuning.ARCHITECTURES and "@micropython.viper" in source:
        from phrasebox.tuning.rewriting import tuned_source

        return tuned_source(source, architecture)
    if architecture == "xtensawin" and "@micropython.viper" in source:
        from phrasebox.tuning.streamlining import streamlined_source

        return streamlined_source(source)
    return source


def compile_source(source: str, architecture: str, name: str) -> bytes:
    """A module as an .mpy file for armv7emsp, armv6m, xtensawin or x64. Tracebacks call it `name`."""
    import mpy_cross

    pipe = subprocess.PIPE
    with mpy_cross.run(f"-march={architecture}", "-s", name, "-", stdin=pipe, stdout=pipe, stderr=pipe) as compiler:
        compiled, complaint = compiler.communicate(source.encode())
    if compiler.returncode:
        cause = " ".join(complaint.decode(errors="replace").split())
        raise PhraseboxError(f'"{name}" does not compile for {architecture}: {cause}. Correct it or reinstall.')
    return compiled


def _node_program(name: str) -> str:
    if found := shutil.which(name):
        return found
    advice = f"Install Node.js {NODE_VERSION}, with npm."
    if os.name != "posix":
        raise PhraseboxError(f"The ulab engine needs {name}, which is not on the PATH. {advice}")
    return str(_from_conda_forge("nodejs", NODE_VERSION, advice) / "bin" / name)


def _from_conda_forge(package: str, version: str, advice: str) -> Path:
    return _fetched(f"{package}-{version}", lambda folder: _install(f"{package} {version}.*", folder), advice)


def _install(wanted: str, folder: Path) -> None:
    import rattler

    async def fetch() -> None:
        gateway = rattler.Gateway(cache_dir=folder / "downloads")
        system = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [wanted], gateway=gateway, virtual_packages=system)
        await rattler.install(records, folder, cache_dir=folder / "downloads", show_progress=False)

    asyncio.run(fetch())
    shutil.rmtree(folder / "downloads")


def _fetched(name: str, fetch: Callable[[Path], None], advice: str) -> Path:
    """The tool's folder. A marker written last tells a whole one from one that was interrupted."""
    folder = cache_folder() / name
    marker = folder / "fetched"
    if marker.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.parent / f"{name}.lock").acquire()
    except OSError as error:
        raise PhraseboxError(
            f'Cannot write in "{folder.parent}": {error.strerror}. Set PHRASEBOX_CACHE to another folder.'
        ) from None
    with lock:
        if not marker.exists():
            print(f"Fetching {name} into {folder.parent}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            try:
                folder.mkdir()
                fetch(folder)
                marker.touch()
            except PhraseboxError:
                raise
            except Exception as error:  # rattler's errors share no narrower base
                cause = str(error).strip().partition("\n")[0].rstrip(".")
                raise PhraseboxError(f"Cannot fetch {name}: {cause}. {advice}") from None
    return folder
