import os
import signal
import subprocess
import sys

import pytest

from phrasebox import PhraseboxError
from phrasebox.parallel import spread

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 100])
def test_results_keep_their_order(count):
    assert list(spread(lambda number: number * count, range(count))) == [number * count for number in range(count)]


def test_other_processes_do_the_work():
    assert os.getpid() not in list(spread(lambda _: os.getpid(), range(10)))[1:]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(spread(lambda number: 1 / (number - 5), range(10)))


def test_a_killed_worker_is_an_error_and_not_a_hang():
    parent = os.getpid()
    with pytest.raises(PhraseboxError, match="memory"):
        list(spread(lambda _: os.getpid() == parent or os.kill(os.getpid(), signal.SIGKILL), range(10)))


def test_workers_end_with_a_killed_parent():
    program = """import os, time
from phrasebox.parallel import spread
os.process_cpu_count = lambda: 2
list(spread(lambda number: number and (print(flush=True), time.sleep(60)), range(10)))"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline()
        parent.kill()
        parent.communicate(timeout=30)  # the pipe closes only when the last worker has gone
