"""Builds MicroPython's real rp2 port from Debian's source packages, once."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import mpy_cross

from phrasebox.cache import cache_folder
from phrasebox.files import write_atomically

SUITE = "trixie"
NEEDS = "sudo apt install cmake make gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib"

# Debian's source has neither mbedtls nor micropython-lib, and the firmware needs neither.
EDITS = {
    "CMakeLists.txt": [(r"(MICROPY_SSL_MBEDTLS) ON", r"\1 OFF"), (r".*(mbedtls_port\.c|micropy_lib_mbedtls).*", "")],
    "mpconfigport.h": [(r"(#define MICROPY_(PY_HASHLIB_SHA1|PY_CRYPTOLIB|SSL_MBEDTLS) +)\(1\)", r"\1(0)")],
    "boards/manifest.py": [(r"(require|include)\(.*", "")],
}


def rp2_image():
    image = cache_folder() / f"rp2-{SUITE}.bin"
    if not image.exists():
        if not all(map(shutil.which, ("apt-get", "cmake", "make", "arm-none-eabi-g++"))):
            sys.exit(f"Building MicroPython needs Debian and `{NEEDS}`. Or give a Pico's UF2 file with --uf2.")
        print("Building MicroPython for the Pico", flush=True)
        image.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            write_atomically(image, build(fetch(Path(folder))).read_bytes())
    return image


def run(*command, cwd=None):
    environment = os.environ | {"MICROPY_MPYCROSS": mpy_cross.mpy_cross}
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-1000:]}{done.stderr[-2000:]}")
    return done.stdout


def fetch(folder):
    """From the system's own Debian mirror, with lists of its own so that the system's stay as they are."""
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        sys.exit("apt knows no Debian mirror. Run `sudo apt update`, or give a Pico's UF2 file with --uf2.")
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text("".join(f"{kind} {mirrors[0]} {SUITE} main\n" for kind in ("deb", "deb-src")))
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none", "State::Lists": "lists", "Cache": "."}
    apt = ["apt-get", *(f"-oDir::{name}={folder / place}" for name, place in places.items())]
    run(*apt, "update")
    run(*apt, "source", "--download-only", "micropython", cwd=folder)
    run(*apt, "download", "pico-sdk-source", "tinyusb-source", cwd=folder)
    with tarfile.open(next(folder.glob("micropython_*.orig.tar.*"))) as archive:
        archive.extractall(folder, filter="data")
    source = next(folder.glob("micropython-*"))
    for library in ("pico-sdk", "tinyusb"):
        run("dpkg-deb", "--extract", next(folder.glob(f"{library}-source_*.deb")), folder)
        (source / "lib" / library).rmdir()
        (source / "lib" / library).symlink_to(folder / "usr/src" / library)
    return source


def build(source):
    port = source / "ports/rp2"
    (source / "lib/micropython-lib/README.md").touch()
    for name, edits in EDITS.items():
        text = (port / name).read_text()
        for pattern, replacement in edits:
            text = re.sub(pattern, replacement, text)
        (port / name).write_text(text)
    run("cmake", "-S", port, "-B", port / "build", "-DMICROPY_BOARD=RPI_PICO", "-DPICO_NO_PICOTOOL=1")
    run("make", "-C", port / "build")
    return port / "build/firmware.bin"
