"""`install`, `flash`, `status` and `simulate`, over a pty."""

import errno
import hashlib
import json
import os
import runpy
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
import serial
from click.testing import CliRunner

from phrasebox.cli import main
from phrasebox.corpus.audio import read_audio
from phrasebox.device import installer, ports
from phrasebox.device.firmware import firmware_files
from phrasebox.device.race import ulab_wins
from phrasebox.device.repl import raw_repl
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import FIRMWARE_FLASH, board_names, load_board
from phrasebox.simulator.files import Files
from phrasebox.simulator.serial_port import SerialPort
from phrasebox.simulator.state import read_file

PHRASEBOX = [sys.executable, "-c", "from phrasebox.cli import main; main()"]


def run(*arguments, answer=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=answer, catch_exceptions=False)


@pytest.fixture
def plug_in():
    def plug(simulator):
        simulator.circuit.line.bytes_per_second, simulator.circuit.line.turnaround = 5e6, 0
        return plugged.enter_context(SerialPort(simulator))

    with ExitStack() as plugged:
        yield plug


def test_simulate_runs_with_no_terminal_and_keeps_its_flash(tmp_path, make_book):
    book = make_book(1)
    for held in (None, hashlib.sha256(book.read_bytes()).hexdigest()):
        command = [*PHRASEBOX, "simulate", "--state", tmp_path / "state", "--board", "pico"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as simulator:
            try:
                label, port = simulator.stdout.readline().split()
                assert label == "port:"
                status = json.loads(run("status", "--json", "--port", port).stdout)
                assert (status["board"], status["sha256"]) == ("pico", held)
                assert status["firmware"]
                assert min(status["free_flash"], status["free_heap"]) > 100_000
                assert ("already has" if held else "verified") in run("flash", book, "--port", port).stdout
                assert "sha256" in run("status", "--port", port).stdout
                assert "Another simulator" in run("simulate", "--state", tmp_path / "state", "--board", "pico").stderr
            finally:
                simulator.terminate()
        assert simulator.returncode == 0
    assert "not the flash of a pico2" in run("simulate", "--state", tmp_path / "state").stderr


def test_simulate_speaks_a_file_in_a_terminal(start, small_book, morning, tmp_path):
    with start() as simulator:
        simulator.flash(small_book)
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"missing.wav\nswitch\ntap\nswitch\n{morning.path}\nquit\n".encode())
    command = [*PHRASEBOX, "simulate", "--state", tmp_path / "state"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, env=os.environ | {"PATH": ""})
    os.close(keyboard), os.close(terminal)
    assert done.returncode == 0
    assert "missing.wav" in done.stderr
    assert done.stdout.index("no dictionary") < done.stdout.index("translated")
    assert np.array_equal(read_audio(tmp_path / "state/played.wav", 15), morning.translation)


def test_install_asks_keeps_and_compiles(start, plug_in, small_book, morning):
    simulator = start(engine="firmware", installed=False, wiring={"button": 3})
    simulator.power_off()
    files = Files(simulator.circuit.flash)
    files.mkdir("phrasebox")
    for path, content in {
        "main.py": b"print('mine')",
        "book.pbd": small_book.read_bytes(),
        "phrasebox/old.py": b"",
    }.items():
        with files.open(path, "wb") as file:
            file.write(content)
    simulator.power_on()
    port = plug_in(simulator)
    writes = simulator.circuit.flash.writes
    for refused, advice in (
        (run("install", "--port", port.name, answer="n\n"), "--yes"),
        (run("install", "--port", port.name), "--yes"),
        (run("install", "--port", port.name, "--yes", "--pin", "mic_ws=3"), "after mic_sck"),
    ):
        assert refused.exit_code == 2
        assert advice in refused.stderr
    assert simulator.circuit.flash.writes == writes

    installed = run("install", "--port", port.name, "--pin", "button=3", answer="y\n")
    assert "is running on pico2" in installed.stdout
    assert installed.stderr.count("Copying") == 1  # with no terminal, counts would run together
    assert "files changed: 1." in run("install", "--port", port.name, "--volume", "50").stdout
    with port.paused():
        simulator.settle()
        assert np.array_equal(simulator.ask(morning.speech), np.trim_zeros(morning.translation >> 2))
        files = Files(simulator.circuit.flash)
        assert read_file(files, installer.SAVED_MAIN) == b"print('mine')"
        assert sorted(files.listdir("phrasebox")) == ["board.mpy", "firmware.json", "handheld", "phrasecore"]


# Computing takes no simulated time, so this stand-in for ulab also winds the clock.
ULAB = """
import struct, time
now = step = 1000
def ticks_us():
    global now, step
    now, step = now + step, 1000
    return now
time.ticks_us = ticks_us
class Array(list):
    def reshape(self, shape):
        return [self[at : at + shape[1]] for at in range(0, len(self), shape[1])]
class numpy:
    int8, int16 = "bh"
    frombuffer = lambda buffer, dtype, count: Array(struct.unpack_from(str(count) + dtype, buffer))
    def dot(matrix, vector):
        global step
        step = %s
        return [sum(a * b for a, b in zip(row, vector)) + %s for row in matrix]
"""


def test_install_keeps_ulab_only_if_it_is_faster_and_right(start, plug_in):
    simulator = start(engine="firmware", installed=False)
    port = plug_in(simulator)

    def give_ulab(micros, error):
        with port.paused():
            simulator.power_off()
            with Files(simulator.circuit.flash).open("ulab.py", "wb") as file:
                file.write((ULAB % (micros, error)).encode())
            simulator.power_on()

    give_ulab(500, 0)
    assert "uses the board's ulab" in run("install", "--port", port.name).stdout
    assert "kernels     ulab" in run("status", "--port", port.name).stdout
    for micros, error in ((500, 1), (950, 0), ("1 / 0", 0)):
        give_ulab(micros, error)
        with raw_repl(port.name) as repl:
            assert not ulab_wins(repl, None, "ulab")


def test_mpremote_reaches_the_repl_of_a_running_handheld(handheld, plug_in):
    command = [sys.executable, "-m", "mpremote", "connect", plug_in(handheld).name, "ls"]
    assert "book.pbd" in subprocess.run(command, capture_output=True, text=True, timeout=60).stdout


def test_flash_asks_where_both_do_not_fit(start, plug_in, make_book):
    simulator = start("pico")
    simulator.flash(make_book(1, 1_100_000))
    port, book = plug_in(simulator).name, make_book(2, 200_000)
    assert "--yes" in run("flash", book, "--port", port, answer="n\n").stderr
    assert "verified" in run("flash", book, "--port", port, "--yes").stdout


@pytest.mark.parametrize("name", board_names())
def test_the_firmware_compiles_for_each_board_and_fits_its_share_of_flash(name):
    board = load_board(name)
    board.check_pins(board.pins)
    files = firmware_files(board, board.architecture)
    assert json.loads(files["phrasebox/firmware.json"])["kernels"] == board.kernels
    assert files[f"phrasebox/phrasecore/kernels/{board.kernels}.mpy"][:2] == b"M\x06"
    folders_and_spare = 20
    assert 4096 * (sum(len(content) // 4088 + 1 for content in files.values()) + folders_and_spare) <= FIRMWARE_FLASH


@pytest.mark.parametrize(
    ("machine", "name"),
    [
        ("Raspberry Pi Pico with RP2040", "pico"),
        ("Raspberry Pi Pico2 with RP2350", "pico2"),
        ("Generic ESP32S3 module with Octal-SPIRAM with ESP32S3", "esp32s3"),
        ("Generic ESP32S3 module with ESP32-S3", "esp32s3"),
    ],
)
def test_boards_are_detected(machine, name):
    assert installer.choose_board(machine, None).name == name


@pytest.mark.parametrize(
    ("check", "advice"),
    [
        (lambda: installer.choose_board("Generic ESP32 module with ESP32", None), "No board file"),
        (lambda: installer.choose_board("Raspberry Pi Pico with RP2040", "pico2"), "Leave out --board"),
        (lambda: installer.native_architecture((1, 22, 2), 0x1206), "1.22.2. Put 1.25 or later"),
        (lambda: installer.native_architecture((2, 0, 0), 0x1007), "standard build"),
        (lambda: load_board("pico").check_pins({"buton": 3}), "no wire"),
        (lambda: load_board("pico").check_pins({"led": 25}), "not free"),
        (lambda: load_board("pico").check_pins({"led": 14}), "both on GPIO 14"),
    ],
)
def test_the_wrong_board_version_or_pin_gets_advice(check, advice):
    with pytest.raises(PhraseboxError, match=advice):
        check()


def test_the_only_board_is_found(monkeypatch):
    def plugged(*makers):
        found = [SimpleNamespace(device=f"port{number}", vid=maker) for number, maker in enumerate(makers)]
        monkeypatch.setattr(ports.list_ports, "comports", lambda: found)

    plugged(None, 0x1A86, 0x2E8A)
    assert ports.find_port() == "port2"
    plugged(None)
    assert "No board was found" in run("status").stderr
    plugged(0x2E8A, 0x303A)
    assert "port0, port1. Choose one with --port" in run("install").stderr


def test_a_port_that_will_not_open_gets_advice(tmp_path, monkeypatch):
    assert "There is no port" in run("status", "--port", tmp_path / "none").stderr
    (tmp_path / "file").touch()
    assert "does not open as a serial port" in run("status", "--port", tmp_path / "file").stderr
    near, far = os.openpty()
    with serial.Serial(os.ttyname(far), exclusive=True):
        assert "is busy" in run("install", "--port", os.ttyname(far)).stderr

    def denied(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", denied)  # root is never denied
        assert "dialout" in run("status", "--port", os.ttyname(far)).stderr
    os.close(near), os.close(far)


def test_status_and_help_import_nothing_heavy(tmp_path):
    program = """
import sys
from phrasebox.cli import main
from click.testing import CliRunner
assert "simulate" in CliRunner().invoke(main, ["--help"]).output
assert "no port" in CliRunner().invoke(main, ["status", "--port", sys.argv[1]]).output
assert not {"numpy", "numba"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "none"]).returncode == 0


@pytest.mark.parametrize("name", ["pico", "pico2", "esp32s3"])
def test_the_wiring_picture_shows_the_board_files_pins(name):
    board = load_board(name)
    draw = runpy.run_path(str(board.file.with_name("_wiring.py")))["wiring_picture"]
    assert board.file.with_suffix(".svg").read_text("utf-8") == draw(board), "run `python boards/_wiring.py`"
