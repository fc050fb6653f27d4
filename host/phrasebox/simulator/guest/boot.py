"""Makes MicroPython's Unix port a board: `micropython boot.py CALLS_FD REPLIES_FD CHIP BLOCKS raw|main`."""

import builtins
import os
import sys

import micropython
import vfs
from modules import Namespace, hardware_modules
from repl import Repl
from wire import RemoteCircuit

_BLOCK_BYTES = 4096
_COUNT, _SIZE, _ERASE = 4, 5, 6


class Blocks:
    def __init__(self, circuit: RemoteCircuit, count: int) -> None:
        self._circuit = circuit
        self._count = count

    def readblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
        buffer[:] = self._circuit.read_flash(block * _BLOCK_BYTES + offset, len(buffer))

    def writeblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
        self._circuit.program_flash(block * _BLOCK_BYTES + offset, bytes(buffer))

    def ioctl(self, operation: int, block: int) -> int:
        if operation == _ERASE:
            self._circuit.erase_flash(block)
        return self._count if operation == _COUNT else _BLOCK_BYTES if operation == _SIZE else 0


def main() -> None:
    _, calls, replies, chip, blocks, start = sys.argv
    circuit = RemoteCircuit(open(int(calls), "wb"), open(int(replies), "rb"))  # noqa: SIM115
    implementation = Namespace(sys.implementation, _machine="Phrasebox simulator with " + chip)
    modules = hardware_modules(circuit, Namespace(sys, implementation=implementation), micropython)
    sys.modules.update(modules)
    builtins.print = modules["sys"].stdout.print
    vfs.umount("/")
    vfs.mount(vfs.VfsLfs2(Blocks(circuit, int(blocks)), progsize=256), "/")
    os.chdir("/")
    sys.path[:] = ["", "/lib"]
    Repl(circuit, modules["sys"], {"__name__": "__main__"}).boot(open, start == "raw")


main()
