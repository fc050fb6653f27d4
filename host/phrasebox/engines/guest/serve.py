"""The firmware engine's main program: `micropython serve.py` in a folder with phrasecore and the dictionary."""

import gc
import json
import sys

import micropython
from session import Session

from phrasecore.dictionary import Dictionary
from phrasecore.kernels import Kernels
from phrasecore.translator import translators


def main() -> None:
    gc.collect()
    with open("book.pbd", "rb") as file:
        guards = (micropython.heap_lock, micropython.heap_unlock) if "--lock-heap" in sys.argv else ()
        session = Session(translators(Dictionary(file), Kernels()), *guards)
        gc.collect()
        print(json.dumps({"heap_bytes": gc.mem_alloc()}))  # type: ignore[attr-defined, unused-ignore]
        while session.answer(sys.stdin.buffer, sys.stdout.buffer):
            pass


main()
