"""The pipeline in this process, with its viper kernels compiled by LLVM."""

import io

from phrasebox.contents import DictionaryFile
from phrasebox.engines.engine import Answer, Engine, read_answer
from phrasebox.engines.guest.session import Session
from phrasebox.viper import compiled_kernels
from phrasecore.translator import translators


class HostEngine(Engine):
    def __init__(self, file: DictionaryFile) -> None:
        super().__init__()
        self._session = Session(translators(file.open(), compiled_kernels()))

    def _exchange(self, request: bytes) -> Answer:
        reply = io.BytesIO()
        self._session.answer(io.BytesIO(request), reply)
        reply.seek(0)
        return read_answer(reply)
