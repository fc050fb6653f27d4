"""Times every command and the Python API, in seconds of CPU and of the clock, on suites that the judge has kept.

Compare CPU time on a busy machine. MB is the largest process's memory, on Linux. The peer needs librosa.
With no arguments, it times only how `learn` grows from 200 pairs to 2,000.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import soundfile
from large_phrasebooks import with_patterns

from phrasebox.contents import DictionaryFile
from phrasebox.device.transfer import send_dictionary
from phrasebox.simulator import Simulator
from phrasebox.simulator.serial_port import SerialPort

PHRASEBOX = Path(sys.executable).with_name("phrasebox")
API = """import phrasebox, sys
phrasebox.inspect(sys.argv[1])
with phrasebox.Phrasebook(sys.argv[1]) as book:
    [book.translate(path) for path in sys.argv[2:]]"""
QUICK_SECONDS = 2  # a command that takes less is run again, and its best time counts
QUICK_RUNS = 5


class Timer:
    def __init__(self, scratch, skipped):
        self._skipped = skipped
        # As in any install, Python keeps its bytecode.
        self._environment = os.environ | {"PYTHONPYCACHEPREFIX": str(scratch / "pyc"), "PYTHONDONTWRITEBYTECODE": ""}

    def skips(self, name):
        return self._skipped and re.search(self._skipped, name)

    def __call__(self, name, *command, once=False, note=lambda seconds: ""):
        """Prints a row and returns its CPU seconds. `note` makes a remark from those."""
        if self.skips(name):
            return None
        runs = [self._run(command), *([] if once else [self._run(command)])]
        while not once and len(runs) < QUICK_RUNS and min(runs)[0] < QUICK_SECONDS:
            runs.append(self._run(command))
        cpu, clock, megabytes = min(runs)
        print(f"{name:<36}{cpu:>8.2f}{clock:>8.2f}{megabytes:>6}  {note(cpu)}", flush=True)
        return cpu

    def _run(self, command):
        began, nowhere = time.perf_counter(), subprocess.DEVNULL
        streams = {"stdin": nowhere, "stdout": nowhere, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, env=self._environment, **streams) as process:
            complaints = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in complaints:
            sys.exit(f"{command[1]} failed: {complaints[-2000:]}")
        return usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss // 1024


def running_time(paths):
    return sum(soundfile.info(path).duration for path in paths)


def time_start_and_device(timed, book, scratch):
    floor = timed("import click, serial", sys.executable, "-c", "import click, serial")

    def against_floor(seconds):
        return f"{seconds / floor:.1f} x the imports" if floor else ""

    timed("--help", PHRASEBOX, "--help", note=against_floor)
    timed("inspect", PHRASEBOX, "inspect", book, note=against_floor)
    timed("record --plan", PHRASEBOX, "record", scratch / "visit", "--prompts", "clinic", "--plan")
    timed("demo", PHRASEBOX, "demo", scratch / "demo", once=True)
    with Simulator(scratch / "board", engine="firmware", installed=False) as simulator, SerialPort(simulator) as port:
        # Never skipped, since the rest need it.
        Timer(scratch, None)("install", PHRASEBOX, "install", "--port", port.name, once=True)
        timed("flash", PHRASEBOX, "flash", book, "--port", port.name, once=True)
        timed("status", PHRASEBOX, "status", "--port", port.name, note=against_floor)
    with Simulator(scratch / "link") as simulator, simulator.connect() as connection:
        file, began = DictionaryFile(book), simulator.seconds
        send_dictionary(connection, file)
        share = len(file.data) / simulator.circuit.line.bytes_per_second / (simulator.seconds - began)
        print(f"flash keeps the simulated link {share:.0%} busy with the dictionary's bytes")


def time_suite(timed, folder, peer, scratch):
    name, table, book = folder.name, folder / "pairs.csv", folder / "book.pbd"
    queries, out = sorted(folder.glob("field*.wav")), scratch / "out"
    recorded = running_time(folder.glob("r*.wav"))
    learn = PHRASEBOX, "learn", table, "-o", scratch / "book.pbd"
    timed(f"{name}: learn", *learn, once=True, note=lambda seconds: f"{seconds / recorded:.0%} of {recorded:.0f} s")
    translate = PHRASEBOX, "translate", book
    timed(f"{name}: translate one", *translate, queries[0])
    timed(f"{name}: translate one, firmware", *translate, queries[0], "--engine", "firmware")
    batch = f"{len(queries)} files, {running_time(queries):.0f} s"
    ours = timed(f"{name}: translate a batch", *translate, *queries, "--out-dir", out, "--json", note=lambda _: batch)
    timed(f"{name}: the batch by the API", sys.executable, "-c", API, book, *queries)
    if ours and timed(f"{name}: the peer's learn", sys.executable, peer, "learn", table, "-o", out / "peer", once=True):
        theirs = sys.executable, peer, "translate", out / "peer", *queries, "--out-dir", out
        timed(f"{name}: the peer's batch", *theirs, note=lambda seconds: f"{seconds / ours:.1f} x ours")
    timed(f"{name}: compare", PHRASEBOX, "compare", *queries[:2], "-o", scratch / "curves.png")
    timed(f"{name}: bench", PHRASEBOX, "bench", book, queries[0], once=True)
    timed(f"{name}: report", PHRASEBOX, "report", table, book, "-o", scratch / f"{name}.html", once=True)
    timed(f"{name}: evaluate", PHRASEBOX, "evaluate", table, once=True)


def time_growth(timed, scratch):
    def learn(count, **options):
        table = with_patterns(scratch / str(count), count)
        command = PHRASEBOX, "learn", table, "-o", scratch / "book.pbd", "--board", "none"
        return timed(f"growth: learn {count:,} pairs", *command, once=True, **options)

    if not timed.skips("growth"):
        few = learn(200)
        learn(2000, note=lambda seconds: f"{seconds / few:.1f} x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, nargs="?", help="the path of baseline.py")
    parser.add_argument("suites", type=Path, nargs="*", help="folders from `judge.py --keep`, such as kept/grid0")
    parser.add_argument("--skip", metavar="REGEX", help='rows to leave out, such as "evaluate|growth"')
    arguments = parser.parse_args()
    for folder in arguments.suites:
        if not (folder / "book.pbd").is_file():
            sys.exit(f"{folder} has no book.pbd. Give a folder inside the one that `judge.py --keep` filled.")
    print(f"{'Seconds':<36}{'CPU':>8}{'Clock':>8}{'MB':>6}")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        timed = Timer(scratch, arguments.skip)
        if arguments.suites:
            time_start_and_device(timed, arguments.suites[0] / "book.pbd", scratch)
        for folder in arguments.suites:
            time_suite(timed, folder, arguments.peer, scratch)
        time_growth(timed, scratch)


if __name__ == "__main__":
    main()
