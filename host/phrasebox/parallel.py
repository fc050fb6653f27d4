"""Independent jobs on all cores. The kernels are called frame by frame from Python, so threads would not help."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any

from phrasebox.errors import PhraseboxError

_MOST_WORKERS = 8
_BATCHES_EACH = 16  # enough to even out the load and to move a progress bar
_job: Callable[[int], Any]  # in a worker


def spread[Item, Result](function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`. Workers are forked, so only results are pickled, and whatever else `function` changes may be lost."""
    workers = min(_cores(), len(items) - 1, _MOST_WORKERS)
    if workers < 2:
        yield from map(function, items)
        return
    yield function(items[0])  # loads the kernels once for all
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (lambda n: function(items[n]),))
    try:
        yield from pool.map(_run, range(1, len(items)), chunksize=len(items) // (_BATCHES_EACH * workers) + 1)
    except BrokenExecutor:
        raise PhraseboxError("A worker was killed, perhaps for lack of memory. Close other programs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    """Windows cannot fork, and macOS cannot safely. A process that is itself a worker has its share already."""
    if sys.platform != "linux" or multiprocessing.parent_process():
        return 1
    return os.process_cpu_count() or 1


def _begin(job: Callable[[int], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    return _job(number)
