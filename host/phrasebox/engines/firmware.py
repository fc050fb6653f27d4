"""The pipeline in real MicroPython, with viper kernels and no more heap than the board has."""

from phrasebox.contents import DictionaryFile
from phrasebox.device import tools
from phrasebox.engines.child import ChildEngine
from phrasebox.hardware import Board

_AMPLE_HEAP = 64 << 20


class FirmwareEngine(ChildEngine):
    def __init__(self, file: DictionaryFile, board: Board | None, *, lock_heap: bool = False) -> None:
        """With `lock_heap`, any allocation in the frame loop stops the engine."""
        self._board = board
        heap = board.heap if board else _AMPLE_HEAP
        command = [str(tools.micropython()), "-X", f"heapsize={heap}", "serve.py"]
        super().__init__(file, [*command, "--lock-heap"] if lock_heap else command)

    @property
    def heap_bytes(self) -> int:
        """In use once the dictionary is loaded. Unlike a board, this build keeps machine code outside the heap."""
        return self._greeting["heap_bytes"]

    def _explain(self, last_words: str) -> str:
        if self._board and last_words.startswith("MemoryError") and "locked" not in last_words:
            return (
                f"The dictionary does not fit in {self._board.name}'s {self._board.heap // 1024} KB of heap. "
                "Choose a larger --board, or none."
            )
        return super()._explain(last_words)
