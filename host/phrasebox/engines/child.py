"""An engine in another process, which works in a temporary folder with copies of the code and the dictionary."""

import json
import re
import shutil
import struct
import subprocess
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import phrasecore
from phrasebox.contents import DictionaryFile
from phrasebox.engines.engine import Answer, Engine, read_answer
from phrasebox.errors import PhraseboxError

_GUEST = Path(__file__).with_name("guest")
_CORE = Path(phrasecore.__file__).parent


class ChildEngine(Engine):
    def __init__(self, file: DictionaryFile, command: list[str]) -> None:
        super().__init__()
        resources = ExitStack()
        self._release = weakref.finalize(self, resources.close)
        self._folder = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="phrasebox-")))
        only_source = shutil.ignore_patterns("__pycache__")
        shutil.copytree(_GUEST, self._folder, ignore=only_source, dirs_exist_ok=True)
        shutil.copytree(_CORE, self._folder / _CORE.name, ignore=only_source)
        (self._folder / "book.pbd").write_bytes(file.data)
        self._prepare(self._folder)
        self._log = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        try:
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, cwd=self._folder, stdin=pipe, stdout=pipe, stderr=self._log)
        except OSError as error:
            raise PhraseboxError(f'Cannot run "{command[0]}": {error.strerror}. Install it again.') from None
        resources.callback(_stop, process)
        assert process.stdin and process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        with self._watched():
            self._greeting = json.loads(self._replies.readline())

    def close(self) -> None:
        super().close()
        self._release()

    def _prepare(self, folder: Path) -> None:
        """Adapt the copied code before it runs."""

    def _explain(self, last_words: str) -> str:
        return f"The engine stopped: {last_words or 'it gave no reason'}. Use the host engine, and report this."

    def _exchange(self, request: bytes) -> Answer:
        with self._watched():
            self._requests.write(request)
            self._requests.flush()
            return read_answer(self._replies)

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """An exchange that breaks off leaves the streams out of step, so it ends the engine."""
        try:
            yield
        except OSError, ValueError, struct.error:
            last_words = self._last_words()
            self.close()
            raise PhraseboxError(self._explain(last_words)) from None
        except BaseException:
            self.close()
            raise

    def _last_words(self) -> str:
        """The end of its traceback, which MicroPython writes among the replies and Node.js in the log."""
        with suppress(OSError):
            self._requests.close()
        output = self._replies.read()
        self._log.seek(0)
        text = (output + b"\n" + self._log.read()).decode(errors="replace")
        errors = re.findall(r'(?:File "(.*)", (line \d+).*\n)?(\w*Error: .*)', text)
        if not errors:
            return ""
        file, line, message = errors[-1]
        return f"{message} ({file.removeprefix(f'{self._folder}/')}, {line})" if file else message


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
